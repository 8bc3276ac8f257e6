"""Changes what a call is given."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from placelint.editing.blocks import simple_statement
from placelint.editing.names import spelt
from placelint.editing.parsed import Change, ParsedFile, Splice, computes, keyword_argument, last_name
from placelint.messages.edits import Edit

_MOST_TRIED_ALONE = 3
_SOFT = "allow_soft_placement"
_CONFIG_POSITIONS = {"Session": 2, "InteractiveSession": 2}


def set_keyword(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    if call := file.call_at(edit.start, edit.end):
        yield from with_keyword(file, call, edit.words[0], edit.words[1])


def set_keyword_of_each(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    """Each call alone, and then all together."""
    name, code, *callees = edit.words
    calls = [call for call in file.every(cst.Call) if last_name(call.func) in callees]
    changes = [change for call in calls for change in with_keyword(file, call, name, code)]
    yield from changes[:_MOST_TRIED_ALONE]
    yield [splice for change in changes for splice in change]


def set_argument(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    call = file.call_at(edit.start, edit.end)
    if call is None or not call.args or call.args[0].star:
        return
    old = call.args[0].value
    spelling = spelt(file, edit.words[0], call)
    if spelling and ("$argument" in edit.words[0] or not computes(old)):
        code, imports = spelling
        yield [*imports, file.replacing(old, code.replace("$argument", operand(file, old)))]


def set_callee(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    call = file.call_at(edit.start, edit.end)
    if call and not computes(call.func) and (spelling := spelt(file, edit.words[0], call)):
        yield [*spelling[1], file.replacing(call.func, spelling[0])]


def soften_session(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    session = file.call_at(edit.start, edit.end)
    if session is None:
        return
    config = keyword_argument(session, "config")
    positional = [each for each in session.args if each.keyword is None]
    if config is None and len(positional) > _CONFIG_POSITIONS.get(last_name(session.func), len(positional)):
        config = positional[_CONFIG_POSITIONS[last_name(session.func)]]
    if config is None:
        yield from with_keyword(file, session, "config", f"$v1.ConfigProto({_SOFT}=True)")
    elif isinstance(config.value, cst.Call) and last_name(config.value.func) == "ConfigProto":
        yield from with_keyword(file, config.value, _SOFT, "True")
    else:
        for call in file.every(cst.Call):
            if last_name(call.func) == "ConfigProto":
                yield from with_keyword(file, call, _SOFT, "True")
        statement = next(iter(file.statements_around(edit.start, edit.end)), None)
        if (simple_statement(file, edit) or isinstance(statement, cst.With)) and not computes(config.value):
            assert statement is not None
            start, setting = file.lines(statement)[0], f"{operand(file, config.value)}.{_SOFT} = True"
            yield [Splice(start, start, f"{file.indent(statement)}{setting}\n")]


def with_keyword(file: ParsedFile, call: cst.Call, name: str, template: str) -> Iterator[Change]:
    spelling = spelt(file, template, call)
    if spelling is None:
        return
    code, imports = spelling
    if given := keyword_argument(call, name):
        if not computes(given.value):
            yield [*imports, file.replacing(given.value, code)]
    elif not any(each.star == "**" for each in call.args):  # Which may hold the same keyword.
        yield [*imports, _appended(file, call, f"{name}={code}")]


def operand(file: ParsedFile, node: cst.CSTNode) -> str:
    """The expression, in parentheses if an operator next to it could take it apart."""
    is_atom = isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.Call)
    return file.code(node) if is_atom else f"({file.code(node)})"


def _appended(file: ParsedFile, call: cst.Call, argument: str) -> Splice:
    close = file.span(call)[1] - 1
    if not call.args:
        return Splice(close, close, argument)
    last = call.args[-1]
    end = file.span(last)[1]
    line_end = file.text.find("\n", end, close)
    starts_a_line = file.text[file.lines(last)[0] : file.span(last)[0]].isspace()
    if isinstance(last.comma, cst.Comma) and file.span(last.comma)[0] < line_end and starts_a_line:
        return Splice(line_end, line_end, f"\n{file.indent(last)}{argument},")
    return Splice(end, end, f", {argument}")

"""Puts statements under a header, and changes their indentation."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from placelint.editing.names import imported, is_variable, mentioned, spelt, visible
from placelint.editing.parsed import Change, ParsedFile, Splice, computes, descendants, last_name
from placelint.messages.edits import Edit

_MOST_ANCHORS = 5
_PLACING_HEADER = re.compile(r"with [\w.]+\.(device|colocate_with)\([^(),]*\)")


def wrap(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    if statement := simple_statement(file, edit):
        yield from _wrapped(file, statement, edit.words[0])


def wrap_beside(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    header, *suggested = edit.words
    if statement := simple_statement(file, edit):
        # In a function, a global would suit this program's one call, and no other.
        function = next(
            (node for node in file.outwards(statement) if isinstance(node, cst.FunctionDef)), None
        )
        local = mentioned(file, function or file.module)
        near = [name for name in suggested if name.partition(".")[0] in local]
        for anchor in list(dict.fromkeys((*near, *_anchors(file, statement), *suggested)))[:_MOST_ANCHORS]:
            yield from _wrapped(file, statement, header.replace("$anchor", anchor))


def simple_statement(file: ParsedFile, edit: Edit) -> cst.SimpleStatementLine | None:
    statement = next(iter(file.statements_around(edit.start, edit.end)), None)
    return statement if isinstance(statement, cst.SimpleStatementLine) else None


def indented(file: ParsedFile, statement: cst.CSTNode, indent: str) -> str:
    """The statement's lines with a new indentation. Lines that start inside a string stay as they are."""
    start, end = file.lines(statement)
    old = file.indent(statement)
    strings = [file.span(node) for node in descendants(statement) if _is_string(node)]
    lines = []
    for line in file.text[start:end].split("\n"):
        is_kept = not line.strip() or any(first < start < last for first, last in strings)
        lines.append(line if is_kept or not line.startswith(old) else indent + line.removeprefix(old))
        start += len(line) + 1
    return "\n".join(lines)


def _is_string(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.SimpleString | cst.FormattedString | cst.TemplatedString)


def _wrapped(file: ParsedFile, statement: cst.SimpleStatementLine, template: str) -> Iterator[Change]:
    # A generator that pauses inside a scope would leave it open for its caller.
    pauses = any(isinstance(node, cst.Yield | cst.Await) for node in descendants(statement))
    spelling = spelt(file, template, statement)
    if pauses or spelling is None or not _names_in(template) <= set(visible(file, statement)):
        return
    header, imports = spelling
    if (scope := _own_device(file, statement)) and _PLACING_HEADER.fullmatch(header):
        yield [*imports, file.replacing(scope, header.removeprefix("with "))]
    start, end = file.lines(statement)
    indent, block = file.indent(statement), file.block_of(statement)
    before = block[block.index(statement) - 1] if block[0] is not statement else None
    if isinstance(before, cst.With) and not statement.leading_lines and _has_header(file, before, header):
        yield [Splice(start, end, indented(file, statement, file.indent(before.body.body[0])))]
    step = "\t" if indent.endswith("\t") else file.module.default_indent
    body = indented(file, statement, indent + step)
    yield [*imports, Splice(start, end, f"{indent}{header}:\n{body}")]


def _names_in(template: str) -> set[str]:
    """The program's own names that a header needs."""
    code = re.sub(r"\"[^\"]*\"|'[^']*'", "", template)
    return set(re.findall(r"(?<![\w.$])[^\W\d]\w*\b(?!=)", code)) - {"with", "if", "None", "True", "False"}


def _has_header(file: ParsedFile, statement: cst.With, header: str) -> bool:
    return isinstance(statement.body, cst.IndentedBlock) and file.code(statement).startswith(f"{header}:")


def _own_device(file: ParsedFile, statement: cst.CSTNode) -> cst.CSTNode | None:
    """The call in a `with tf.device("...")` that holds this statement and nothing else."""
    block = file.parent(statement)
    match block and file.parent(block):
        case cst.With(items=[cst.WithItem(item=cst.Call(args=[cst.Arg(value=name)]) as call, asname=None)]):
            is_alone = len(file.block_of(statement)) == 1
            if is_alone and last_name(call.func) == "device" and isinstance(name, cst.SimpleString):
                return call
    return None


def _anchors(file: ParsedFile, statement: cst.SimpleStatementLine) -> Iterator[str]:
    """The local values that the statement reads, and then the variables of the loops around it."""
    known = set(visible(file, statement)) - imported(file)
    for node in descendants(getattr(statement.body[0], "value", None) or statement):
        if isinstance(node, cst.Name) and is_variable(file, node) and node.value in known:
            whole: cst.CSTNode = node
            if node.value == "self" and isinstance(parent := file.parent(node), cst.Attribute):
                whole = parent
            if not computes(whole) and whole is not getattr(file.parent(whole), "func", None):
                yield file.code(whole)
    for node in file.outwards(statement):
        if isinstance(node, cst.For):
            yield from sorted(mentioned(file, node.target))

"""Changes how a device's name is spelt or numbered."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from placelint.editing.calls import operand
from placelint.editing.parsed import Change, ParsedFile, Splice, descendants, last_name
from placelint.messages.edits import Edit


def respell(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    old, new = edit.words
    literals: list[cst.CSTNode] = [*file.every(cst.SimpleString), *file.every(cst.FormattedStringText)]
    # The shortest is the likeliest to be a name, and not a sentence that mentions one.
    for literal in sorted(literals, key=lambda each: len(file.code(each))):
        start, end = file.span(literal)
        is_docstring = isinstance(file.parent(literal), cst.Expr)
        if edit.start <= start and end <= edit.end and old in file.code(literal) and not is_docstring:
            at = file.text.index(old, start)
            yield [Splice(at, at + len(old), new)]


def fold_index(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    call = file.call_at(edit.start, edit.end)
    for node in descendants(call) if call else ():
        if (index := _formatted_last(node)) is not None:
            folded = f"{operand(file, index)} % {edit.words[0]}"
            is_bare = isinstance(file.parent(index), cst.BinaryOperation) and not index.lpar
            yield [file.replacing(index, f"({folded})" if is_bare else folded)]


def _formatted_last(node: cst.CSTNode) -> cst.BaseExpression | None:
    match node:
        case cst.BinaryOperation(left=cst.SimpleString(), operator=cst.Modulo(), right=values):
            return values.elements[-1].value if isinstance(values, cst.Tuple) and values.elements else values
        case cst.FormattedString(parts=[*_, cst.FormattedStringExpression(expression=value)]):
            return value
        case cst.Call(func=callee, args=[*_, cst.Arg(value=value, star="")]):
            return value if last_name(callee) in ("format", "str") else None
        case cst.Arg(keyword=cst.Name(value="device_index"), value=value):
            return value
    return None

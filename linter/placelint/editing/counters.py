"""Widens an int32 variable to int64.

The analysis does not check dtypes as TensorFlow does, so the proof would miss an op that the wider variable
breaks. The edit is therefore made only if every use in the file is of a kind that takes either dtype.
"""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from placelint.editing.calls import with_keyword
from placelint.editing.names import is_variable, spelt
from placelint.editing.parsed import Change, ParsedFile, Splice, descendants, last_name
from placelint.messages.edits import Edit

_UPDATES = frozenset({"assign", "assign_add", "assign_sub"})
_READS = frozenset({"read_value", "value"})
_HARMLESS_MEMBERS = frozenset({"device", "dtype", "eval", "initializer", "name", "numpy", "shape"})
_TAKE_ANY_INTEGER = frozenset({"cast", "float", "format", "int", "print", "run", "str"})
_TAKE_INDICES = frozenset({"embedding_lookup", "gather", "take"})
_STEP_KEYWORDS = frozenset({"global_step", "step"})


def widen(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    call = file.call_at(edit.start, edit.end)
    assignment = call and file.parent(call)
    if call is None or not isinstance(assignment, cst.Assign) or len(assignment.targets) != 1:
        return
    target = assignment.targets[0].target
    adapted = [_adapted(file, use) for use in _uses(file, target)]
    if not last_name(target) or None in adapted:
        return
    others = [splice for change in adapted for splice in change or ()]
    if own := _wider_dtypes(file, call):
        yield [*own, *others]
    elif call.args and _is_number(call.args[0].value):
        yield from ([*change, *others] for change in with_keyword(file, call, "dtype", "$tf.int64"))


def _uses(file: ParsedFile, target: cst.CSTNode) -> Iterator[cst.CSTNode]:
    kind = cst.Name if isinstance(target, cst.Name) else cst.Attribute
    for node in file.every(kind):
        is_value = isinstance(node, cst.Attribute) or is_variable(file, node)
        if node is not target and is_value and last_name(node) == last_name(target):
            yield node


def _adapted(file: ParsedFile, use: cst.CSTNode) -> Change | None:
    """What must change for the expression to be int64, or None if that is not known."""
    parent = file.parent(use)
    outer = parent and file.parent(parent)
    match parent:
        case cst.Expr() | cst.Return() | cst.FormattedStringExpression():
            return []
        case cst.Attribute(attr=cst.Name(value=member)) if isinstance(outer, cst.Call) and member in _UPDATES:
            rest = _adapted(file, outer)
            cast = _as_int64(file, outer.args[0].value, use) if outer.args else None
            return None if rest is None or cast is None else [*cast, *rest]
        case cst.Attribute(attr=cst.Name(value=member)) if isinstance(outer, cst.Call) and member in _READS:
            return _adapted(file, outer)
        case cst.Attribute(attr=cst.Name(value=member)) if member in _HARMLESS_MEMBERS:
            return []
        case cst.Arg(keyword=keyword) if isinstance(outer, cst.Call):
            is_step = keyword is not None and keyword.value in _STEP_KEYWORDS
            is_index = last_name(outer.func) in _TAKE_INDICES and outer.args[0] is not parent
            return [] if is_step or is_index or last_name(outer.func) in _TAKE_ANY_INTEGER else None
        case cst.BinaryOperation(left=left, right=right) if _is_number(left) or _is_number(right):
            return _adapted(file, parent)
        case cst.Comparison(comparisons=[cst.ComparisonTarget(comparator=other)]) if _is_number(other):
            return []
    return None


def _as_int64(file: ParsedFile, value: cst.BaseExpression, variable: cst.CSTNode) -> Change | None:
    if _is_number(value):
        return []
    if isinstance(value, cst.Call) and last_name(value.func) == "cast" and len(value.args) == 2:
        dtype = value.args[1].value
        is_its_own = isinstance(dtype, cst.Attribute) and file.code(dtype) == f"{file.code(variable)}.dtype"
        if is_its_own or _wider_dtypes(file, dtype):
            return _wider_dtypes(file, dtype)
    spelling = spelt(file, "$tf.cast($value, $tf.int64)", value)
    if spelling is None:
        return None
    (start, end), (before, after) = file.span(value), spelling[0].split("$value")
    return [*spelling[1], Splice(start, start, before), Splice(end, end, after)]


def _wider_dtypes(file: ParsedFile, node: cst.CSTNode) -> Change:
    words = (each for each in descendants(node) if isinstance(each, cst.Name | cst.SimpleString))
    narrow = (word for word in words if word.value.strip("'\"") == "int32")
    return [file.replacing(word, word.value.replace("32", "64")) for word in narrow]


def _is_number(node: cst.CSTNode) -> bool:
    return isinstance(node.expression if isinstance(node, cst.UnaryOperation) else node, cst.Integer)

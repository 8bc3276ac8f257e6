"""Operators and truth."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from itertools import takewhile

from placelint.interpreter.objects import strings
from placelint.interpreter.objects.attributes import get_attribute, is_visible
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.items import is_builtin
from placelint.interpreter.objects.iteration import collect
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import current, known_truth
from placelint.interpreter.values import (
    MORE,
    PRIMITIVES,
    Model,
    Plain,
    Unknown,
    Value,
    as_key,
    is_open,
    is_user_class,
    is_vague,
    may_equal,
    more,
    unknown_from,
)
from placelint.source import HOLE

NAMES = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_BINARY = {symbol: getattr(operator, f"__{name}__") for symbol, name in NAMES.items()}
_IN_PLACE = {symbol: getattr(operator, f"__i{name}__") for symbol, name in NAMES.items()}
_UNARY: dict[str, Callable[[Value], Value]] = {"-": operator.neg, "+": operator.pos, "~": operator.invert}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPPOSITES = {"!=": "==", "is not": "is", "not in": "in"}
_CANNOT_GROW = frozenset("+-&|^")  # By more than a bit at a time.
_SEQUENCES = (str, bytes, list, tuple)


def _attempt(function: Callable[..., Value], *operands: Value) -> Value:
    try:
        return function(*operands)
    except Exception as error:
        if any(isinstance(operand, Model | Unknown) for operand in operands) and isinstance(error, TypeError):
            return unknown_from("an operator", *operands)
        return current().fail(error)


def binary(symbol: str, left: Value, right: Value, *, in_place: bool = False) -> Value:
    if type(left) is int and type(right) is int and symbol in _CANNOT_GROW:
        return _BINARY[symbol](left, right)
    if symbol == "%" and isinstance(left, str):
        return strings.percent(left, right)
    if symbol == "%" and isinstance(left, bytes):
        return Unknown("formatted bytes")
    if in_place and symbol == "+" and isinstance(left, list) and not isinstance(right, Model):
        current().resizing(left, by_appending=True)
        added = collect(right)
        list.extend(left, [more()] if len(left) + len(added) > limits.VALUE_SIZE else added)
        return left
    if in_place and symbol == "|" and isinstance(left, dict) and is_builtin(left, "__ior__"):
        call(get_attribute(left, "update"), right)
        return left
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        partial = _with_unknown(symbol, left, right)
        if partial is not None:
            return partial
    elif isinstance(left, (set, frozenset, dict)) and isinstance(right, (set, frozenset, dict)):
        current().spend((len(left) + len(right)) // 20)
        if in_place:
            current().resizing(left)
        if (symbol != "|" or isinstance(left, dict)) and (is_open(left) or is_open(right)):
            return unknown_from("an open container", list(left), right)
    elif _is_too_large(symbol, left, right):
        unknown = current().vast_value()
        return HOLE if isinstance(left, str) or isinstance(right, str) else unknown
    return _attempt((_IN_PLACE if in_place else _BINARY)[symbol], left, right)


def _with_unknown(symbol: str, left: Value, right: Value) -> Value:
    """What is still known of a string or sequence that meets an unknown."""
    known_first = isinstance(right, Unknown)
    known, unknown = (left, right) if known_first else (right, left)
    if isinstance(known, str) and symbol in "+*":
        return HOLE if symbol == "*" else strings.join([known, HOLE] if known_first else [HOLE, known])
    if type(known) in (list, tuple) and symbol == "+":
        rest = type(known)([more()])
        return (known + rest if known_first else rest + known) if not unknown.sources else None
    if type(known) in (list, tuple) and symbol == "*":
        return known + type(known)([more()])
    if type(known) in PRIMITIVES and unknown is not MORE:
        return unknown.derive((symbol, known_first, _memo_key(known)))
    return None


def _is_too_large(symbol: str, left: Value, right: Value) -> bool:
    if isinstance(left, int) and isinstance(right, int):
        if symbol == "**":
            return abs(left) > 1 and left.bit_length() * right > limits.INTEGER_BITS
        bits = right if symbol == "<<" else right.bit_length()
        return symbol in ("*", "<<") and left.bit_length() + bits > limits.INTEGER_BITS
    if symbol == "*":
        sequence, count = (left, right) if isinstance(right, int) else (right, left)
        return (
            isinstance(sequence, _SEQUENCES)
            and isinstance(count, int)
            and current().too_large(len(sequence) * count)
        )
    both = isinstance(left, _SEQUENCES) and isinstance(right, _SEQUENCES)
    return both and current().too_large(len(left) + len(right))


def unary(symbol: str, operand: Value) -> Value:
    if symbol != "not":
        return _attempt(_UNARY[symbol], operand)
    verdict = truth(operand)
    return verdict.negated() if isinstance(verdict, Unknown) else not verdict


def truth(value: Value) -> bool | Unknown:
    """The value's truth, or the Unknown that it depends on."""
    if value is True or value is False:
        return value
    if isinstance(value, Unknown):
        known = known_truth(value)
        return value if known is None else known
    kind = type(value)
    if kind in (list, tuple, dict, set) and value and len(value) == 1 and next(iter(value)) is MORE:
        return Unknown("whether a container is empty")
    if kind is str and value and value[0] == HOLE and not value.strip(HOLE):
        return Unknown("whether a string is empty")
    if isinstance(value, (Model, Plain)) or is_user_class(kind):
        for name in ("_truth_", "__bool__", "__nonzero__", "__len__"):
            if hasattr(kind, name):
                return truth(_attempt(getattr(kind, name), value))
        return True
    return bool(value)


def holds(value: Value, preferred: bool = True) -> bool:
    """The value's truth on this path."""
    verdict = truth(value)
    return current().decide(verdict, preferred) if isinstance(verdict, Unknown) else verdict


def compare(symbol: str, left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int and symbol in _ORDERINGS:
        return _ORDERINGS[symbol](left, right)
    if symbol == "==":
        return equal(left, right)
    if symbol == "is":
        return _identical(left, right)
    if symbol == "in":
        return contains(right, left)
    if symbol == "!=" and (isinstance(left, Model) or isinstance(right, Model)):
        same = equal(left, right)
        return same if isinstance(same, Model) else unary("not", same)
    if symbol in _OPPOSITES:
        verdict = compare(_OPPOSITES[symbol], left, right)
        return not verdict if type(verdict) is bool else unary("not", verdict)
    if not isinstance(left, Model) and not isinstance(right, Model) and (is_vague(left) or is_vague(right)):
        if known := _ordered_alike(left, right):
            return _attempt(_ORDERINGS[symbol], *known)
        partial = (
            _with_unknown(symbol, left, right)
            if isinstance(left, Unknown) != isinstance(right, Unknown)
            else None
        )
        return partial if isinstance(partial, Unknown) else unknown_from("a comparison", left, right)
    return _attempt(_ORDERINGS[symbol], left, right)


def _ordered_alike(left: Value, right: Value) -> tuple[Value, Value] | None:
    """Two known values in the same order as two strings or sequences, if their beginnings decide it."""
    if type(left) is not type(right) or type(left) not in (str, tuple, list):
        return None
    first, second = _known_start(left), _known_start(right)
    shared = min(len(first), len(second))
    if first[:shared] != second[:shared]:
        return first, second
    if len(left) == shared < _least_length(right):
        return 0, 1
    return (1, 0) if len(right) == shared < _least_length(left) else None


def _least_length(sequence: Value) -> int:
    if isinstance(sequence, str):
        return len(sequence) - sequence.count(HOLE)
    return sum(item is not MORE for item in sequence)


def _known_start(sequence: Value) -> Value:
    if isinstance(sequence, str):
        return sequence.partition(HOLE)[0]
    current().spend(len(sequence) // 20)
    return list(takewhile(lambda item: type(item) in PRIMITIVES and not is_vague(item), sequence))


def _identical(left: Value, right: Value) -> Value:
    if left is right and left is not MORE and type(left) is not str:
        return True
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return _unknown_equality(left, right)
    return type(left) in (int, str) and type(left) is type(right) and equal(left, right)


def _memo_key(value: Value) -> Hashable:
    """The same for two values only if a test must treat them alike."""
    if type(value) in PRIMITIVES:
        return object() if is_vague(value) else value
    return "object", current().identity(value)


def _unknown_equality(left: Value, right: Value) -> Value:
    unknown, other = (left, right) if isinstance(left, Unknown) else (right, left)
    constant = type(other) in PRIMITIVES and not is_vague(other)
    result = unknown.derive(("==", _memo_key(other)))
    if constant and unknown is not MORE:
        result.implies = (unknown, other)
    return result


def equal(left: Value, right: Value) -> Value:
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return _identical(left, right)
    if isinstance(left, str) and isinstance(right, str) and (HOLE in left or HOLE in right):
        return may_equal(left, right) and Unknown("a string that is partly unknown")
    if type(left) in (list, tuple) and type(left) is type(right) and not is_open(left) and not is_open(right):
        current().spend(2 + len(left) // 2)
        if len(left) != len(right):
            return False
        verdicts = [same_item(a, b) for a, b in zip(left, right, strict=True)]
        if any(verdict is False for verdict in verdicts):
            return False
        return next((verdict for verdict in verdicts if verdict is not True), True)
    containers = (list, tuple, dict, set, frozenset)
    if isinstance(left, containers) and isinstance(right, containers) and (is_vague(left) or is_vague(right)):
        return unknown_from("a comparison", left, right)
    return _attempt(operator.eq, left, right)


def same_item(left: Value, right: Value) -> bool | Unknown:
    """Equality as containers judge it. Strings with holes can be one object and yet stand for two values."""
    if left is right and left is not MORE and not isinstance(left, str):
        return True
    return truth(equal(left, right))


def contains(container: Value, item: Value) -> Value:
    if isinstance(container, Unknown):
        return container.derive(("in", _memo_key(item)))
    if is_builtin(container, "__contains__") or type(container) in (set, frozenset):
        return builtin_contains(container, item)
    if is_visible(container) and hasattr(type(container), "__contains__"):
        return _attempt(type(container).__contains__, container, item)
    return builtin_contains(collect(container), item)


def builtin_contains(container: Value, item: Value) -> Value:
    if isinstance(container, str):
        if isinstance(item, str) and HOLE not in item and (item in container or HOLE not in container):
            return item in container
        return unknown_from("a string that is partly unknown", item)
    if isinstance(container, dict | set | frozenset):
        keys = dict.keys(container) if isinstance(container, dict) else container
        if isinstance(item, Unknown) and item is not MORE and item in keys:
            return True
        if not is_vague(item):
            found = _attempt(operator.contains, keys, as_key(item))
            return Unknown("an open container") if found is False and is_open(container) else found
        container = list(keys)
    if isinstance(container, range | bytes):
        return (
            _attempt(operator.contains, container, item)
            if type(item) in (int, bytes)
            else unknown_from("a membership test", item)
        )
    current().spend(len(container) // 8)
    undecided = []
    for candidate in container:
        verdict = same_item(item, candidate)
        if verdict is True:
            return True
        if verdict is not False:
            undecided.append(verdict)
    if len(undecided) > 1 and isinstance(item, Unknown) and all(type(c) in PRIMITIVES for c in container):
        return item.derive(("among", tuple(container)))
    return bool(undecided) and (
        undecided[0] if len(undecided) == 1 else unknown_from("a membership test", item)
    )

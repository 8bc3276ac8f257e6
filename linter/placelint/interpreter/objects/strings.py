"""Turning values into strings. What is unknown becomes a hole, and no width can exhaust memory."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Mapping, Sequence

from placelint.interpreter.objects.attributes import get_attribute, is_visible
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.objects.items import get_item
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import MORE, NOTHING, PRIMITIVES, Unknown, Value, is_open
from placelint.source import HOLE

_PERCENT = re.compile(r"%(?:\(([^)]*)\))?([-#0 +]*(?:\*|\d*)(?:\.(?:\*|\d*))?)[hlL]?(.?)", re.DOTALL)
_WIDE = re.compile(r"\d{5}")
_FIELD_STEP = re.compile(r"\.([^.\[]+)|\[([^\]]+)\]")
_SHOWN_ITEMS = 64
_SHOWN_CHARACTERS = 1_000


def to_text(value: Value, conversion: str = "s", depth: int = 3) -> str:
    """`str(value)`, or `repr(value)` for the conversions "r" and "a"."""
    kind = type(value)
    if kind in PRIMITIVES:
        if kind is str and conversion == "s":
            return str(value)
        if kind is int and value.bit_length() > limits.INTEGER_BITS:
            return HOLE
        # Each hole is printable, so `repr` leaves it as it is.
        return join([str(value) if conversion == "s" else repr(value)])
    if kind in (list, tuple) and depth and len(value) <= _SHOWN_ITEMS:
        items = ", ".join(_shown(item, depth) for item in value)
        return f"[{items}]" if kind is list else f"({items}{',' * (len(value) == 1)})"
    if kind is dict and depth and len(value) <= _SHOWN_ITEMS:
        pairs = (f"{_shown(key, depth)}: {_shown(item, depth)}" for key, item in list(value.items()))
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, type) or not is_visible(value):
        return HOLE
    for name in ("__str__", "__repr__") if conversion == "s" else ("__repr__",):
        owner = next(cls for cls in kind.__mro__ if name in vars(cls))
        if owner is object:
            continue
        if owner.__module__ in ("builtins", "collections") and owner not in PRIMITIVES:
            single = isinstance(value, BaseException) and len(value.args) == 1
            return to_text(value.args[0], "s", 0) if single and depth else HOLE
        try:
            text = getattr(kind, name)(value)
        except Exception as error:
            text = current().fail(error)
        return str.__str__(text) if isinstance(text, str) else HOLE
    return HOLE


def _shown(item: Value, depth: int) -> str:
    current().spend(1)
    text = to_text(item, "r", depth - 1)
    return text if len(text) <= _SHOWN_CHARACTERS else HOLE


def join(parts: Iterable[str], separator: str = "") -> str:
    pieces = list(parts)
    if current().too_large(sum(map(len, pieces)) + len(separator) * len(pieces)):
        return HOLE
    return separator.join(pieces)


def _is_too_wide(spec: str) -> bool:
    if _WIDE.search(spec) is None:
        return False
    current().vast_value()
    return True


def format_value(value: Value, spec: str = "", conversion: str | None = None) -> str:
    if conversion:
        value = to_text(value, conversion)
    own_way = getattr(type(value), "__format__", None)
    if type(own_way) is UserFunction:
        text = own_way(value, spec)
        return text if isinstance(text, str) else HOLE
    if not spec:
        return to_text(value)
    if not isinstance(value, PRIMITIVES) or HOLE in spec or _is_too_wide(spec) or HOLE in str(value):
        return HOLE
    try:
        return format(value, spec)
    except Exception as error:
        current().fail(error)
        return HOLE


def percent(template: str, operand: Value) -> str:
    """`template % operand`."""
    values = list(operand) if isinstance(operand, tuple) else [operand]
    if HOLE in template or isinstance(operand, Unknown):
        values = values if HOLE not in template.rpartition("%")[0] else [MORE]
    parts, end = [], 0
    current().spend(template.count("%") // 2 + len(values) // 20)
    for field in _PERCENT.finditer(template):
        key, options, conversion = field.groups()
        parts.append(template[end : field.start()])
        end = field.end()
        if conversion == "%":
            parts.append("%")
            continue
        if "*" in options:
            values = [MORE]
        if key is not None:
            value = get_item(operand, key)
        else:
            value = values.pop(0) if values and values[0] is not MORE else MORE
        parts.append(_percent_field(value, options, conversion))
    unused = values and not is_open(values) and not isinstance(operand, dict | Unknown)
    if unused and HOLE not in template and "%(" not in template:
        current().fail(TypeError("not all arguments converted"))
        return HOLE
    return join([*parts, template[end:]])


def _percent_field(value: Value, options: str, conversion: str) -> str:
    if conversion in ("s", "r", "a"):
        value, conversion = to_text(value, conversion), "s"
        if not options:
            return str(value)
    if not isinstance(value, PRIMITIVES) or _is_too_wide(options) or HOLE in str(value):
        return HOLE
    try:
        return f"%{options}{conversion}" % (value,)
    except Exception as error:
        current().fail(error)
        return HOLE


def format_fields(template: str, arguments: Sequence[Value], keywords: Mapping[Value, Value]) -> str:
    """`template.format(...)`, with field lookups going through the same checks as any other."""
    automatic = iter(range(limits.VALUE_SIZE))

    def expand(text: str, depth: int) -> str:
        parts = []
        for literal, field, spec, conversion in string.Formatter().parse(text):
            current().spend(1)
            parts.append(literal)
            if field is not None:
                value = _field_value(field or str(next(automatic)), arguments, keywords, automatic)
                parts.append(
                    format_value(value, expand(spec, depth - 1) if spec and depth else "", conversion)
                )
        return join(parts)

    try:
        return expand(template, 1)
    except ValueError as error:
        current().fail(error)
        return HOLE


def _field_value(
    field: str, arguments: Sequence[Value], keywords: Mapping[Value, Value], automatic: Value
) -> Value:
    head = re.split(r"[.\[]", field, maxsplit=1)[0]
    first = head or str(next(automatic))
    value = get_item(tuple(arguments), int(first)) if first.isdecimal() else keywords.get(first, NOTHING)
    if value is NOTHING:
        return current().fail(KeyError(first))
    for attribute, key in _FIELD_STEP.findall(field[len(head) :]):
        value = (
            get_attribute(value, attribute)
            if attribute
            else get_item(value, int(key) if key.isdecimal() else key)
        )
    return value

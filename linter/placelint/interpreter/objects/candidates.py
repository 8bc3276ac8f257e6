"""The functions that an unknown may be, because it was picked from a table of them. `dispatch` calls them."""

from __future__ import annotations

from collections.abc import Iterable
from types import MethodType

from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.values import Unknown, Value, is_open

CANDIDATES = object()  # The key in `Unknown.derived` of what finds them, and says if there are no others.
MOST_LOOKED_AT = 256


def picked_from_table(found: Unknown, table: Value, default: Iterable[Value] = ()) -> Unknown:
    """Marks the unknown as one of the values of a dictionary, list or tuple."""
    if len(table) <= MOST_LOOKED_AT:
        values = [*(dict.values(table) if isinstance(table, dict) else table), *default]
        if any(map(function_of, values)):
            is_closed = not is_open(table)
            found.derived[CANDIDATES] = lambda: (values, is_closed)
    return found


def function_of(value: Value) -> UserFunction | None:
    function = value.__func__ if type(value) is MethodType else value
    return function if type(function) is UserFunction else None

"""The tables that a module's importers may fill, in a run that puts imports off.

Such a table is left open, so that what a module would have registered is unknown and never absent.
"""

from __future__ import annotations

from collections.abc import Iterator

from placelint.interpreter.state.journal import leave_open
from placelint.interpreter.values import Value, is_open, is_user_class

_DEPTH = 3  # A class holds a registry object, which holds its table.


def _holds_only_code(value: Value, depth: int) -> bool:
    if isinstance(value, dict) or type(value) in (list, set):
        members = dict.values(value) if isinstance(value, dict) else value
        return depth > 0 and all(_holds_only_code(each, depth - 1) for each in members)
    return callable(value)


def _tables_in(value: Value, depth: int) -> Iterator[Value]:
    if isinstance(value, dict) and _holds_only_code(value, _DEPTH):
        yield value
        for member in list(dict.values(value)) if depth else ():
            yield from _tables_in(member, depth - 1) if type(member) in (dict, list, set) else ()
    elif type(value) in (list, set) and _holds_only_code(value, 1):
        yield value
    if depth and is_user_class(value if isinstance(value, type) else type(value)):
        owner = type if isinstance(value, type) else object
        for name, member in list(owner.__getattribute__(value, "__dict__").items()):
            if isinstance(name, str) and not name.endswith("_"):  # The models' own attributes end so.
                yield from _tables_in(member, depth - 1)


def open_registries(value: Value) -> dict[int, Value]:
    """Opens each table in the value that is empty or holds only code, and returns them by identity."""
    tables = {id(table): table for table in _tables_in(value, _DEPTH) if not is_open(table)}
    for table in tables.values():
        leave_open(table, "what another module registered")
    return tables

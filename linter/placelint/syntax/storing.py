"""Stores lowered pieces as plain data, so that loading one can build nothing but a tree.

A node or a record is written as a list: its fields, then its place in `_CLASSES`. The tree holds no lists.
"""

from __future__ import annotations

import marshal
from collections.abc import Callable

from placelint.syntax import tree
from placelint.syntax.errors import Unparsable
from placelint.syntax.limits import room_to_recurse

_CLASSES = [
    each for each in vars(tree).values() if isinstance(each, type) and each.__module__ == tree.__name__
]
_NUMBERS: dict[type, int] = {cls: number for number, cls in enumerate(_CLASSES)}
_FIELDS: dict[type, tuple[str, ...]] = {cls: getattr(cls, "__match_args__", ()) for cls in _CLASSES}
_CONSTRUCTORS: list[Callable[..., object]] = list(_CLASSES)
_NESTED = frozenset({list, tuple, dict})


def dump(piece: tree.Piece | Unparsable) -> bytes | None:
    """The bytes to store, or None for a tree that is too deep for `marshal`."""
    try:
        with room_to_recurse():
            return marshal.dumps(piece.args if isinstance(piece, Unparsable) else _record(piece))
    except (ValueError, RecursionError):
        return None


def load(data: bytes) -> tree.Piece | Unparsable | None:
    """What `dump` was given, or None if the data is damaged."""
    try:
        with room_to_recurse():
            loaded = _rebuilt(marshal.loads(data))
    except (EOFError, TypeError, ValueError, IndexError, RecursionError):
        return None
    match loaded:
        case tree.Piece(tuple(), dict(), dict()):
            return loaded
        case (int(line), str(reason)):
            return Unparsable(line, reason)
    return None


def _record(item: object) -> list[object]:
    return [*[as_plain_data(getattr(item, name)) for name in _FIELDS[type(item)]], _NUMBERS[type(item)]]


def as_plain_data(item: object) -> object:
    if type(item) in _NUMBERS:
        return _record(item)
    if type(item) is tuple:
        return tuple([as_plain_data(each) for each in item])
    if type(item) is dict:
        return {key: as_plain_data(each) for key, each in item.items()}
    return item


def _rebuilt(item: object) -> object:
    if type(item) is list:
        constructor = _CONSTRUCTORS[item.pop()]
        return constructor(*[_rebuilt(each) if each and type(each) in _NESTED else each for each in item])
    if type(item) is tuple:
        return tuple([_rebuilt(each) if type(each) in _NESTED else each for each in item])
    if type(item) is dict:
        return {key: _rebuilt(each) for key, each in item.items()}
    return item

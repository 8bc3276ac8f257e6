"""A value that the analysis could not work out."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Final

from placelint.interpreter.values.basics import CONTAINERS, NOTHING, PRIMITIVES, Value, active, contents
from placelint.interpreter.values.effects import Effect
from placelint.interpreter.values.library_objects import Model, Staged
from placelint.interpreter.values.origins import Described, Imported, Origin
from placelint.source import HOLE

_ATOMS = frozenset(PRIMITIVES)
_MOST_SOURCES = 64
_described = lru_cache(maxsize=4096)(Described)


class Unknown:
    """Looking at it the same way twice gives the same Unknown, so one path treats it consistently."""

    __slots__ = (
        "among",
        "derived",
        "equals",
        "implies",
        "is_number",
        "is_recalled",
        "negates",
        "origin",
        "receiver",
        "sources",
        "truth",
    )

    def __init__(self, origin: Origin | str, sources: tuple[Model, ...] = ()) -> None:
        self.origin = _described(origin) if isinstance(origin, str) else origin
        self.sources = sources  # The library objects that it was computed from.
        self.among: Value = None  # The program's own container or object that it is some part of.
        self.receiver: Value = None  # The object that it is an attribute of, and a method of if called.
        self.derived: dict[Hashable, Value] = {}
        self.truth: bool | None = None
        self.is_number = False  # It is a length, or what `int` or `float` gave.
        self.is_recalled = False  # A later condition followed from `truth`.
        self.equals: Value = NOTHING  # The constant that a decision has shown it to be.
        self.implies: tuple[Unknown, Value] | None = None
        self.negates: Unknown | None = None

    def derive(self, key: Hashable, origin: Origin | None = None) -> Value:
        """What is computed from it in the way that the key stands for. By default it has the same origin."""
        found = self.derived.get(key, NOTHING)
        if found is NOTHING:
            found = self.derived[key] = Unknown(origin or self.origin, self.sources)
            found.among = self.among
        return found

    def derive_attribute(self, name: str) -> Value:
        found = self.derived.get(name, NOTHING)
        if found is NOTHING:
            found = self.derive(name, self.origin.attribute(name))
            found.receiver = self
        return found

    def derive_item(self, key: Hashable) -> Value:
        return self.derive(key, self.origin.item())

    def derive_number(self, key: Hashable) -> Value:
        found = self.derive(key)
        if isinstance(found, Unknown):
            found.is_number = True
        return found

    def forget_stored(self, depth: int = 3) -> None:
        """Drops the plain values that the program stored in it, because something may have replaced them."""
        active.machine.spend(len(self.derived) // 20)
        for key, value in list(self.derived.items()):
            if isinstance(value, (*PRIMITIVES, list, tuple)):
                del self.derived[key]
            elif depth and type(key) is str and isinstance(value, Unknown):
                value.forget_stored(depth - 1)

    def part_of(self, owner: Value) -> Unknown:
        self.among = owner
        return self

    def negated(self) -> Unknown:
        if self.negates is not None:
            return self.negates
        opposite = Unknown(self.origin)
        opposite.negates = self
        return opposite

    # The rest lets models and Python's own containers handle an Unknown like any other value.

    def __bool__(self) -> bool:
        return active.machine.decide(self)

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_") and name.endswith("_"):
            raise AttributeError(name)
        return self.derive_attribute(name)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        return active.machine.library.call_unknown(self, arguments, keywords)

    def __getitem__(self, index: Value) -> Value:
        is_known = type(index) in _ATOMS and not (type(index) is str and HOLE in index)
        return self.derive_item(("[]", index if is_known else object()))

    def __iter__(self) -> Iterator[Value]:
        active.machine.has_open_containers = True
        return iter((self.derive_item("an item"), MORE))

    def __repr__(self) -> str:
        return HOLE

    def __format__(self, _spec: str) -> str:
        return HOLE

    def _combine(self, other: Value = None) -> Value:
        if isinstance(other, Staged):
            return NotImplemented
        return unknown_from(self.origin, self, other)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _combine
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _combine
    __matmul__ = __rmatmul__ = __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _combine
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _combine
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __pos__ = __invert__ = __abs__ = _combine


class _More(Unknown):
    """Shared by every run, so it must remember nothing."""

    __slots__ = ()

    def derive(self, key: Hashable, origin: Origin | None = None) -> Value:
        return Unknown(self.origin)


# In a sequence or set, or as a key, it stands for any number of further items that are unknown.
MORE: Final = _More("further items")


def more() -> Unknown:
    """MORE, for putting into a container."""
    active.machine.has_open_containers = True
    return MORE


def sources_of(values: Iterable[Value], depth: int = 3) -> tuple[Model, ...]:
    """The library objects among the values, looking inside containers and unknowns."""
    found: dict[int, Model] = {}
    _gather(values, depth, found, set())
    return tuple(found.values())[-_MOST_SOURCES:] if found else ()


def _gather(values: Iterable[Value], depth: int, found: dict[int, Model], seen: set[int]) -> None:
    for value in islice(values, 4 * _MOST_SOURCES):
        if type(value) in _ATOMS:
            continue
        if isinstance(value, Model):
            found[id(value)] = value
        elif isinstance(value, Unknown):
            for source in value.sources:
                found[id(source)] = source
        elif depth and isinstance(value, (list, tuple, dict)) and id(value) not in seen:
            seen.add(id(value))
            parts = dict.values(value) if isinstance(value, dict) else contents(value)
            if len(parts) >= 32:
                active.machine.spend(min(len(parts), 4 * _MOST_SOURCES) // 32)
            _gather(parts, depth - 1, found, seen)


def unknown_from(origin: Origin | str, *values: Value) -> Unknown:
    """An Unknown computed from the values. It has the origin of an unknown one, if there is any."""
    unknowns = [value for value in values if isinstance(value, Unknown)]
    if len(unknowns) > 1:
        unknowns = [each for each in unknowns if may_describe_machine(each)] or unknowns
    return Unknown(unknowns[0].origin if unknowns else origin, sources_of(values))


def may_describe_machine(value: Value, depth: int = 2) -> bool:
    """Whether the value, or an item of it, may be an answer about the machine that the program is on."""
    if isinstance(value, Unknown):
        return Effect.MAY_DESCRIBE_MACHINE in active.machine.library.effects_of(value.origin)
    if not depth or not isinstance(value, CONTAINERS):
        return False
    return any(may_describe_machine(item, depth - 1) for item in islice(contents(value), _MOST_SOURCES))


def library_result(path: str, *given: Value) -> Unknown:
    """What the library function at the dotted path returns for the given values, with no effects."""
    return Unknown(Imported(path).result(active.machine.site()), sources_of(given))

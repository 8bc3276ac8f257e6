"""The values that are not plain Python ones.

Constants, containers, classes and instances are real Python objects, so Python itself supplies method
resolution, descriptors and equality. `access` decides what the user's code may reach through them.
"""

from __future__ import annotations

import operator
import threading
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice, repeat
from types import UnionType
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from placelint.interpreter.values.origins import Described, Imported, Origin
from placelint.interpreter.values.signals import Closing as Closing
from placelint.interpreter.values.signals import Exit as Exit
from placelint.interpreter.values.signals import Interrupt as Interrupt
from placelint.interpreter.values.signals import OutOfBudget as OutOfBudget
from placelint.interpreter.values.signals import ProcessEnd as ProcessEnd
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.interpreter.state.machine import Machine

Value: TypeAlias = Any

NOTHING: Final[Any] = object()
PRIMITIVES: Final = (type(None), bool, int, float, complex, str, bytes)
_ATOMS = frozenset(PRIMITIVES)
_SEQUENCES = (list, tuple)
_CONTAINERS = (list, tuple, set, frozenset, dict)
_MOST_SOURCES = 64
_MOST_PARTS = 1_000
_LONG = 64


class _Active(threading.local):
    machine: Machine


active: Final = _Active()


class Model:
    """A library object written in Python. The user's code may read, call and subclass it.

    A model is partial, so an attribute that it lacks is unknown, never an AttributeError.
    """

    def _escape_(self) -> None:
        """Called when code that the analysis cannot see gets hold of this object."""


class Plain:
    """A library object that is modelled in full, and so is treated like one of the user's own."""


class Staged(Model):
    """A value whose truth may be left to run time, so that both arms of a branch on it are built."""

    def _is_staged_(self) -> bool:
        return False


class ModuleName(str):
    """The `__module__` of a class that the user defined; its type is what marks such a class."""

    __slots__ = ()


def is_user_class(cls: type) -> bool:
    return type(type.__getattribute__(cls, "__module__")) is ModuleName


class Unknown:
    """A value that the analysis could not work out.

    Looking at it the same way twice gives the same Unknown, so one path treats it consistently.
    """

    __slots__ = ("among", "derived", "equals", "implies", "negates", "origin", "sources", "truth")

    def __init__(self, origin: Origin | str, sources: tuple[Model, ...] = ()) -> None:
        self.origin = Described(origin) if isinstance(origin, str) else origin
        self.sources = sources  # The library objects that it was computed from.
        self.among: Value = None  # The program's own container or object that it is some part of.
        self.derived: dict[Hashable, Value] = {}
        self.truth: bool | None = None
        self.equals: Value = NOTHING  # The constant that a decision has shown it to be.
        self.implies: tuple[Unknown, Value] | None = None
        self.negates: Unknown | None = None

    @property
    def cause(self) -> str:
        return str(self.origin)

    def derive(self, key: Hashable, origin: Origin | str | None = None) -> Value:
        """What is computed from it in the way that the key stands for. By default it has the same origin."""
        found = self.derived.get(key, NOTHING)
        if found is NOTHING:
            if isinstance(origin, str):
                origin = (
                    self.origin.item()
                    if origin == "[]"
                    else self.origin.attribute(origin[1:])
                    if origin[:1] == "."
                    else Described(self.cause + origin)
                )
            found = self.derived[key] = Unknown(origin or self.origin, self.sources)
            found.among = self.among
        return found

    def derive_attribute(self, name: str) -> Value:
        found = self.derived.get(name, NOTHING)
        return self.derive(name, self.origin.attribute(name)) if found is NOTHING else found

    def derive_item(self, key: Hashable) -> Value:
        return self.derive(key, self.origin.item())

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
        return self.derive_item(
            ("[]", index if type(index) in PRIMITIVES and not is_vague(index) else object())
        )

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
        return Unknown(self.origin, sources_of((self, other)))

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _combine
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _combine
    __matmul__ = __rmatmul__ = __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _combine
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _combine
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __pos__ = __invert__ = __abs__ = _combine


class _More(Unknown):
    """Shared by every run, so it must remember nothing."""

    __slots__ = ()

    def derive(self, key: Hashable, origin: Origin | str | None = None) -> Value:
        return Unknown(self.origin)


# In a sequence or set, or as a key, it stands for any number of further items that are unknown.
MORE: Final = _More("further items")


def more() -> Unknown:
    """MORE, for putting into a container."""
    active.machine.has_open_containers = True
    return MORE


def contents(container: Value) -> Value:
    """What a sequence or set holds, past any `__len__` or `__iter__` that the user's subclass has."""
    if type(container) in _CONTAINERS:
        return container
    base: Value = next(cls for cls in _CONTAINERS if isinstance(container, cls))
    return list(base.__iter__(container))


def is_open(container: Value) -> bool:
    """Whether the container may hold more than it shows."""
    if isinstance(container, _SEQUENCES):
        machine = active.machine
        if not machine.has_open_containers:
            return False
        if type(container) in _SEQUENCES and len(container) > _LONG:
            return _is_long_and_open(machine, container)
        return any(map(operator.is_, contents(container), repeat(MORE)))
    if isinstance(container, dict):
        return dict.__contains__(container, MORE)
    return isinstance(container, (set, frozenset)) and MORE in container


def _is_long_and_open(machine: Machine, sequence: Value) -> bool:
    """Looks only at the items added since last time, or indexing a list in a loop would be quadratic."""
    prefixes = machine.closed_prefixes
    checked = prefixes.pop(id(sequence), (None, 0))[1]
    unseen = sequence[checked:] if checked <= len(sequence) else sequence
    machine.spend(len(unseen) // 200)
    if any(map(operator.is_, unseen, repeat(MORE))):
        return True
    prefixes[id(sequence)] = (sequence, len(sequence))
    if len(prefixes) > _LONG:
        del prefixes[next(iter(prefixes))]
    return False


def is_vague(value: Value, depth: int = 5) -> bool:
    """Whether the value is unknown, or a string or container with something unknown in it."""
    if isinstance(value, str):
        return HOLE in value
    if isinstance(value, _CONTAINERS):
        items = [*dict.keys(value), *dict.values(value)] if isinstance(value, dict) else contents(value)
        active.machine.spend(len(items) // 8 + (depth < 4))
        if depth == 0:
            return True
        for item in items:
            if type(item) is not int and is_vague(item, depth - 1):
                return True
    return isinstance(value, Unknown)


def is_unwieldy(value: Value) -> bool:
    """Whether nested sequences are too deep or too many for Python to hash or compare without harm."""
    if not isinstance(value, _SEQUENCES):
        return False
    pending, seen = [value], 0
    while pending and seen <= _MOST_PARTS:
        parts = contents(pending.pop())
        seen += 1 + len(parts)
        pending += [part for part in islice(parts, _MOST_PARTS) if isinstance(part, _SEQUENCES)]
    active.machine.spend(min(seen, _MOST_PARTS) // 8)
    return seen > _MOST_PARTS


def as_key(value: Value) -> Value:
    """The value, or an Unknown in its place if it is not safe to hash."""
    return Unknown("a very large key") if isinstance(value, tuple) and is_unwieldy(value) else value


def alternatives(classes: Value) -> list[Value]:
    """The members of the nested tuples that `isinstance` and `except` take."""
    if isinstance(classes, UnionType):
        return list(classes.__args__)
    if not isinstance(classes, tuple):
        return [classes]
    if is_unwieldy(classes):
        return [Unknown("very many classes")]
    return [cls for item in classes for cls in alternatives(item)]


def sources_of(values: Iterable[Value], depth: int = 3) -> tuple[Model, ...]:
    """The library objects among the values, looking inside containers and unknowns."""
    found: dict[int, Model] = {}
    _gather(values, depth, found, set())
    return tuple(found.values())[-_MOST_SOURCES:]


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
    """An Unknown computed from the values, which takes its origin from the first unknown one."""
    first = next((value for value in values if isinstance(value, Unknown)), None)
    return Unknown(origin if first is None else first.origin, sources_of(values))


def library_result(path: str, *given: Value) -> Unknown:
    """What the library function at the dotted path returns for the given values, with no effects."""
    return Unknown(Imported(path).result(active.machine.site()), sources_of(given))


class UnknownBase(Model):
    """Stands in for a base class that the analysis cannot see."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        """It may be a record class, whose constructor overrides the defaults in the class body."""
        own = object.__getattribute__(self, "__dict__")
        for cls in filter(is_user_class, type(self).__mro__):
            fields = vars(cls).get("__annotations__", ()) if arguments or HOLE in keywords else ()
            for name in (*fields, *keywords):
                if name in vars(cls) and not hasattr(type(vars(cls)[name]), "__get__"):
                    own.setdefault(name, Unknown(f"the field {name}"))

    def __init_subclass__(cls, /, **_keywords: Value) -> None:
        pass


class Namespace:
    """A module, as the user's code sees it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.variables: dict[str, Value] = {"__name__": name}

    def get(self, name: str) -> Value:
        """The member, or NOTHING if it is certainly absent."""
        return self.variables.get(name, NOTHING)

    def set(self, name: Value, value: Value) -> None:
        if isinstance(name, str) and HOLE not in name:
            active.machine.store(self.variables, name, value)

    def names(self) -> list[Value]:
        """What `dir` gives, with MORE if there may be others."""
        return [more()]

    def submodule(self, name: str) -> Value:
        return self.get(name)

    def exports(self, name: str) -> bool:
        """Whether `import *` brings the name."""
        return name in self.variables and not name.startswith("_")


class Lazy:
    """A binding whose value is worked out when it is first read."""

    __slots__ = ("_compute", "_value", "is_running")

    def __init__(self, compute: Any) -> None:
        self._compute = compute
        self._value: Value = NOTHING
        self.is_running = False

    def force(self) -> Value:
        if self._value is NOTHING:
            self._value, self.is_running = Unknown("a circular definition"), True
            try:
                self._value = self._compute()
            finally:
                self.is_running = False
        return self._value

"""`collections`: named tuples and the other containers."""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Plain,
    Unknown,
    Value,
    apply,
    bind,
    call,
    collect,
    current,
    get_attribute,
    is_open,
    is_vague,
    iterate,
    length,
    library_result,
    make_class,
    more,
    sources_of,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.collections_abc import MutableMappingMethods, abc_members
from placelint.libraries.stdlib.functools import Wrapper
from placelint.syntax.tree import POSITIONAL


class NamedTupleMethods(tuple[Value, ...], Plain):
    """What every named tuple can do."""

    _fields: tuple[str, ...]

    @classmethod
    def _make(cls, iterable: Value) -> Value:
        return apply(cls, collect(iterable), {})

    def _asdict(self) -> dict[str, Value]:
        return dict(zip(self._fields, self, strict=False))

    def _replace(self, /, **changes: Value) -> Value:
        fields = self._asdict()
        if ANY_KEYWORDS in changes:
            fields = {name: Unknown(f"the field {name}", sources_of([fields[name]])) for name in fields}
        return tuple.__new__(type(self), [changes.get(name, value) for name, value in fields.items()])


def _field(position: int) -> property:
    return property(lambda self: tuple.__getitem__(self, position))


def _named_tuple(name: str, fields: Sequence[str], defaults: Mapping[str, Value], body: Value) -> Value:
    parameters = [(field, POSITIONAL, None) for field in fields]

    def construct(cls: Value, /, *arguments: Value, **keywords: Value) -> Value:
        # `Point.__new__.__defaults__ = ...` is the old way to give defaults.
        late = vars(new).get("__defaults__", ())
        stated = {**defaults, **dict(zip(fields[::-1], collect(late)[::-1], strict=False))}
        try:
            bound = bind(parameters, stated, arguments, keywords)
        except TypeError as mismatch:
            return current().fail(mismatch)
        return tuple.__new__(cls, [bound[field] for field in fields])

    current().spend(len(fields))
    new = Wrapper(construct, None)
    getters = {field: _field(position) for position, field in enumerate(fields)}
    described = {"_fields": tuple(fields), "__match_args__": tuple(fields), "_field_defaults": dict(defaults)}
    return make_class(
        name, [NamedTupleMethods], {**body, **getters, **described, "__new__": staticmethod(new)}, {}
    )


def namedtuple(typename: Value, field_names: Value, *, defaults: Value = None, **_options: Value) -> Value:
    fields = field_names.replace(",", " ").split() if isinstance(field_names, str) else collect(field_names)
    if is_vague([typename, fields]):
        return library_result("collections.namedtuple")
    values = [] if defaults is None else collect(defaults)
    return _named_tuple(typename, fields, dict(zip(fields[::-1], values[::-1], strict=False)), {})


class _NamedTupleMaker(type, Plain):
    """Turns a subclass of `typing.NamedTuple` into a named tuple."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Value]) -> Value:
        if not any(isinstance(base, _NamedTupleMaker) for base in bases):
            return super().__new__(cls, name, bases, body)
        fields = list(body.get("__annotations__", ()))
        return _named_tuple(name, fields, {field: body[field] for field in fields if field in body}, body)

    def __call__(cls, name: Value, fields: Value = (), /, **named: Value) -> Value:
        return namedtuple(name, [modelling.get_item(field, 0) for field in collect(fields)] or list(named))


class NamedTuple(Plain, metaclass=_NamedTupleMaker):
    """`typing.NamedTuple`."""


class Deque(list[Value], Plain):
    """`collections.deque`, kept as a list."""

    def __init__(self, iterable: Value = (), maxlen: Value = None) -> None:
        self.maxlen = maxlen
        self.extend(iterable)

    def _add(self, position: int, values: list[Value]) -> None:
        machine = current()
        machine.resizing(self)
        self[position:position] = [more()] if machine.too_large(len(self) + len(values)) else values
        if isinstance(self.maxlen, int) and not is_open(self):
            self[:] = (
                self[max(len(self) - self.maxlen, 0) :]
                if position or len(self) == len(values)
                else self[: self.maxlen]
            )
        elif self.maxlen is not None:
            self[:] = [Unknown("an item", sources_of(self)), more()]

    def append(self, item: Value) -> None:
        self._add(len(self), [item])

    def appendleft(self, item: Value) -> None:
        self._add(0, [item])

    def extend(self, iterable: Value) -> None:
        self._add(len(self), collect(iterable))

    def extendleft(self, iterable: Value) -> None:
        self._add(0, collect(iterable)[::-1])

    def popleft(self) -> Value:
        return call(get_attribute(self, "pop"), 0)

    def rotate(self, steps: Value = 1) -> None:
        current().spend(len(self) // 50)
        if not isinstance(steps, int) or is_open(self) or current().journals:
            modelling.forget_items(self)
        elif self:
            cut = -steps % len(self)
            self[:] = self[cut:] + self[:cut]


class UserDict(MutableMappingMethods):
    """`collections.UserDict`."""

    def __init__(self, initial: Value = None, /, **entries: Value) -> None:
        self.data: Value = current().created({})
        call(self.update, () if initial is None else initial, **entries)

    def __getitem__(self, key: Value) -> Value:
        fallback = getattr(type(self), "__missing__", None)
        if fallback is not None and modelling.contains(self.data, key) is False:
            return call(fallback, self, key)
        return modelling.get_item(self.data, key)

    def __setitem__(self, key: Value, value: Value) -> None:
        modelling.set_item(self.data, key, value)

    def __delitem__(self, key: Value) -> None:
        modelling.delete_item(self.data, key)

    def __contains__(self, key: Value) -> Value:
        return modelling.contains(self.data, key)

    def __iter__(self) -> Iterator[Value]:
        return iterate(self.data)

    def __len__(self) -> Value:
        return length(self.data)

    def __eq__(self, other: Value) -> Value:
        return modelling.equal(self.data, other.data if isinstance(other, UserDict) else other)

    def __copy__(self) -> Value:
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self), data=call(dict, self.data))
        return duplicate

    copy = __copy__


class UserList(list[Value], Plain):
    """`collections.UserList`."""

    def __init__(self, initlist: Value = None) -> None:
        super().__init__(() if initlist is None else collect(initlist))

    @property
    def data(self) -> Value:
        return self

    @data.setter
    def data(self, values: Value) -> None:
        modelling.set_builtin_item(self, slice(None), values)


class ChainMap(MutableMappingMethods):
    """`collections.ChainMap`: several mappings searched in turn."""

    def __init__(self, *maps: Value) -> None:
        self.maps: Value = list(maps) or [{}]

    def __getitem__(self, key: Value) -> Value:
        for mapping in collect(self.maps):
            is_present = modelling.truth(modelling.contains(mapping, key))
            if is_present is not False:
                return modelling.get_item(mapping, key) if is_present is True else Unknown("an entry")
        return current().fail(KeyError(key))

    def __setitem__(self, key: Value, value: Value) -> None:
        modelling.set_item(modelling.get_item(self.maps, 0), key, value)

    def __delitem__(self, key: Value) -> None:
        modelling.delete_item(modelling.get_item(self.maps, 0), key)

    def __iter__(self) -> Iterator[Value]:
        return iterate(modelling.update({}, collect(self.maps)[::-1], {}))

    def __len__(self) -> Value:
        return length(collect(self))

    def new_child(self, m: Value = None) -> ChainMap:
        return ChainMap({} if m is None else m, *collect(self.maps))

    @property
    def parents(self) -> ChainMap:
        return ChainMap(*collect(self.maps)[1:])


def collections_module(_library: PythonLibrary) -> LibraryModule:
    abstract_classes = abc_members()
    return LibraryModule(
        "collections",
        {
            **abstract_classes,  # They were here too, up to Python 3.9.
            "ChainMap": ChainMap,
            "Counter": Counter,
            "UserDict": UserDict,
            "UserList": UserList,
            "OrderedDict": OrderedDict,
            "abc": LibraryModule("collections.abc", abstract_classes),
            "defaultdict": defaultdict,
            "deque": Deque,
            "namedtuple": namedtuple,
        },
    )

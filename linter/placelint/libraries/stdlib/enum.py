"""`enum`."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    Plain,
    Unknown,
    Value,
    call,
    collect,
    current,
    entries,
    is_user_class,
    is_vague,
    library_result,
    make_class,
    unpack,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE


class Auto(Plain):
    """`enum.auto`."""


class EnumType(type, Plain):
    """The metaclass of enumerations, which makes and looks up their members."""

    __members__: dict[str, Value]
    _generate_next_value_: Value
    _missing_: Value

    def __init__(cls, name: str, bases: tuple[type, ...], body: dict[str, Value], **_options: Value) -> None:
        if not is_user_class(cls):
            return
        cls.__members__ = {}
        values: list[Value] = []
        for key, value in body.items():
            if key.startswith("_") or (hasattr(type(value), "__get__") and not isinstance(value, type)):
                continue
            if isinstance(value, Auto):
                value = call(cls._generate_next_value_, key, 1, len(values), values[:])
            values.append(value)
            same = cls._with_value(value)
            cls.__members__[key] = same[0] if same else cls._member(key, value)
            setattr(cls, key, cls.__members__[key])

    def _member(cls, name: str, value: Value) -> Value:
        base: Value = next((kind for kind in (int, str) if issubclass(cls, kind)), object)
        defined = {key for owner in cls.__mro__ if is_user_class(owner) for key in vars(owner)}
        arguments = value if isinstance(value, tuple) else [value]
        member: Value = call(cls.__new__, cls, *arguments) if "__new__" in defined else None
        if cls in type(member).__mro__:
            value = vars(member).get("_value_", value)
        else:
            is_of_base = base is not object and isinstance(value, base)
            member = base.__new__(cls, value) if is_of_base else base.__new__(cls)
            value = Unknown("the value of an enum's member") if "__new__" in defined else value
        attributes: Value = vars(member)
        attributes.update(name=name, value=value, _name_=name, _value_=value)
        if "__init__" in defined:
            call(member.__init__, *arguments)
        return member

    def _with_value(cls, value: Value) -> list[Value]:
        current().spend(len(cls.__members__) // 4)
        members = cls.__members__.values()
        return [member for member in members if modelling.equal(vars(member)["_value_"], value) is True]

    def __call__(cls, value: Value, names: Value = None, **_options: Value) -> Value:
        if names is not None:
            return _from_names(cls, value, names)
        if isinstance(value, cls):
            return value
        found = cls._with_value(value)
        if found:
            return found[0]
        if is_vague(value):
            return Unknown("a member of an enum")
        other = call(cls._missing_, value)
        return current().fail(ValueError(value)) if other is None else other

    def __getitem__(cls, name: Value) -> Value:
        return Unknown("a member of an enum") if is_vague(name) else cls.__members__[name]

    def __iter__(cls) -> Iterator[Value]:
        return iter([member for key, member in cls.__members__.items() if vars(member)["_name_"] == key])

    def __len__(cls) -> int:
        return sum(1 for _ in cls)

    def __bool__(cls) -> bool:
        return True


def _from_names(base: type, name: Value, names: Value) -> Value:
    if is_vague([name, names]):
        return library_result("enum.Enum")
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    if isinstance(listed, dict):
        return make_class(name, [base], dict(entries(listed)), {})
    pairs = [(item, Auto()) if isinstance(item, str) else unpack(item, 2) for item in collect(listed)]
    return make_class(name, [base], {pair[0]: pair[1] for pair in pairs}, {})


class Enum(Plain, metaclass=EnumType):
    """`enum.Enum`."""

    name: str
    value: Value

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Value]) -> Value:
        return modelling.binary("+", last_values[-1], 1) if last_values else start

    @classmethod
    def _missing_(cls, value: Value) -> Value:
        return None

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class IntEnum(int, Enum):
    """`enum.IntEnum`, whose members are integers too."""

    def __str__(self) -> str:
        return HOLE  # It differs between releases of Python.


class StrEnum(str, Enum):
    """`enum.StrEnum`, whose members are strings too."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Value]) -> Value:
        return name.lower()

    def __str__(self) -> str:
        return modelling.to_text(self.value)


def enum_module(_library: PythonLibrary) -> LibraryModule:
    classes = {
        "Enum": Enum,
        "EnumMeta": EnumType,
        "EnumType": EnumType,
        "IntEnum": IntEnum,
        "StrEnum": StrEnum,
    }
    return LibraryModule("enum", {**classes, "auto": Auto, "unique": unchanged})

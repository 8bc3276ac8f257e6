"""Dtypes, and the dtype that a Python value becomes."""

from __future__ import annotations

from functools import cache

from placelint.interpreter.modelling import Declined, ElementType, Model, Unknown, Value
from placelint.libraries.numpy import Array, NumpyDtype
from placelint.source import HOLE

_ALIASES = {"float": "float32", "half": "float16", "double": "float64", "str": "string", "object": "string"}
_OF_TYPES = {bool: "bool", int: "int32", float: "float32", complex: "complex128", str: "string"}
_OF_TYPES[bytes] = "string"
_BY_STRENGTH = ("string", "complex128", "float32", "int64", "int32", "bool")
_USUAL = frozenset({"float32", "int32", "int64"})
_STEMS = (
    "float",
    "bfloat",
    "int",
    "uint",
    "qint",
    "quint",
    "complex",
    "bool",
    "string",
    "resource",
    "variant",
)


# In the order of the DataType enum, which starts at 1 and numbers a ref 100 higher.
_ENUMERATED = (
    *(
        "float32",
        "float64",
        "int32",
        "uint8",
        "int16",
        "int8",
        "string",
        "complex64",
        "int64",
        "bool",
        "qint8",
    ),
    *("quint8", "qint32", "bfloat16", "qint16", "quint16", "uint16", "complex128", "float16", "resource"),
    *("variant", "uint32", "uint64"),
)


class DType(Model):
    """`tf.DType`, which equals its name and the NumPy type of the same name."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise Declined("a dtype is made from its number")
        vars(self)["name"] = name

    name: str

    def __setattr__(self, name: str, value: Value) -> None:
        """Every run shares the dtypes, so none may change them."""

    def __eq__(self, other: object) -> Value:
        name = dtype_name(other, keep_ref=True)
        return other is not None and (Unknown(ElementType()) if name is None else name == self.name)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def is_compatible_with(self, other: Value) -> Value:
        return self.base_dtype == dtype_object(dtype_name(other))

    @property
    def base_dtype(self) -> DType | Unknown:
        return dtype_object(self.name.removesuffix("_ref"))

    @property
    def as_datatype_enum(self) -> int | Unknown:
        base = self.name.removesuffix("_ref")
        if base not in _ENUMERATED:
            return Unknown(ElementType())
        return _ENUMERATED.index(base) + (1 if base == self.name else 101)

    @property
    def is_floating(self) -> bool:
        return "float" in self.name

    @property
    def is_integer(self) -> bool:
        return self.name.startswith(("int", "uint"))

    @property
    def is_complex(self) -> bool:
        return self.name.startswith("complex")

    @property
    def is_bool(self) -> bool:
        return self.name.startswith("bool")


_interned = cache(DType)


def dtype_object(name: str | None) -> DType | Unknown:
    return _interned(name) if name and name != "_ref" else Unknown(ElementType())


def base_dtype(name: str | None) -> str | None:
    """A ref to an unknown dtype is written "_ref"."""
    return (name and name.removesuffix("_ref")) or None


def dtype_name(value: Value, *, keep_ref: bool = False) -> str | None:
    """The name of whatever may be passed as a dtype, or None if it is unknown."""
    if isinstance(value, (DType, NumpyDtype)):
        value = value.name
    if type(value) is str and value in _USUAL:
        return value
    if isinstance(value, type):
        return _OF_TYPES.get(value)
    if not isinstance(value, str) or HOLE in value or len(value) > 20:
        return None
    name = _ALIASES.get(value, value)
    if not name.startswith(_STEMS):
        return None
    return name if keep_ref else name.removesuffix("_ref")


def literal_dtype(value: Value, depth: int = 6) -> str | None:
    """The dtype of a constant made from a Python value, or None if it is unknown."""
    if type(value) is int and not -(2**31) <= value < 2**31:
        return "int64"
    if isinstance(value, Array):
        return dtype_name(value.dtype_name)
    if isinstance(value, range):
        return "int32" if value else None
    if not isinstance(value, list | tuple):
        return _OF_TYPES.get(type(value))
    found = {literal_dtype(item, depth - 1) for item in value[:32]} if depth else {None}
    if len(found) < 2:
        return found.pop() if found else "float32"
    strongest = next((name for name in _BY_STRENGTH if name in found), None)
    return strongest if found <= set(_BY_STRENGTH) or strongest == "string" else None


@cache
def is_differentiable(name: str | None) -> bool:
    return (
        name is None
        or name == "_ref"
        or "float" in name
        or name.startswith(("complex", "resource", "variant"))
    )

"""`numpy`: an array's contents are unknown, but its dtype decides which kernels a constant has."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from placelint.interpreter.modelling import (
    Imported,
    Model,
    Staged,
    Unknown,
    Value,
    call,
    collect,
    fold,
    is_vague,
    library_result,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary

_SIZED = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_SIZED += ["float16", "float32", "float64", "complex64", "complex128"]
_NAMES = {
    **{name: name for name in _SIZED},
    "bool": "bool",
    "bool_": "bool",
    "int": "int64",
    "int_": "int64",
    "intc": "int32",
    "float": "float64",
    "float_": "float64",
    "double": "float64",
    "single": "float32",
    "half": "float16",
    "complex": "complex128",
}
_CODES = {"f": "float32", "d": "float64", "f4": "float32", "f8": "float64", "i4": "int32", "i8": "int64"}
_OF_PYTHON = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
_SAME_DTYPE = ("copy", "flatten", "ravel", "reshape", "squeeze", "swapaxes", "transpose")


class NumpyDtype(Model):
    """One of NumPy's element types, such as `np.float32`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, _value: Value = 0) -> Array:
        return Array(self.name)

    def __eq__(self, other: Value) -> Value:
        name = dtype_name(other)
        return NotImplemented if name is None else name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name


def dtype_name(dtype: Value) -> str | None:
    """The name of anything that numpy takes as a dtype, if it is known."""
    if isinstance(dtype, NumpyDtype):
        return dtype.name
    if isinstance(dtype, str):
        return _NAMES.get(dtype) or _CODES.get(dtype)
    return _OF_PYTHON.get(dtype) if isinstance(dtype, type) else None


class Array(Model):
    """An `ndarray`. Its element type matters, since it decides which kernels a tensor made from it needs."""

    def __init__(self, dtype_name: str | None = None) -> None:
        self.dtype_name = dtype_name
        self._contents = Unknown(Imported("numpy.ndarray"))

    @property
    def dtype(self) -> Value:
        return self._contents.derive("dtype") if self.dtype_name is None else NumpyDtype(self.dtype_name)

    def astype(self, dtype: Value, *_arguments: Value, **_keywords: Value) -> Array:
        return Array(dtype_name(dtype))

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in _SAME_DTYPE:
            return lambda *_, **__: Array(self.dtype_name)
        return Array(self.dtype_name) if name == "T" else self._contents.derive_attribute(name)

    def __getitem__(self, _index: Value) -> Array:
        return Array(self.dtype_name)

    def __setitem__(self, _index: Value, _value: Value) -> None:
        pass

    def __iter__(self) -> Iterator[Value]:
        return iter(self._contents)

    def __len__(self) -> Value:
        return self._contents.derive("len")

    def _truth_(self) -> Value:
        return self._contents.derive("truth")

    def _arithmetic(self, other: Value = 0) -> Value:
        if isinstance(other, Staged):
            return NotImplemented
        if isinstance(other, Unknown):
            return Unknown(other.origin, other.sources)
        is_alike = isinstance(other, Array) and other.dtype_name == self.dtype_name
        keeps_dtype = (self.dtype_name or "").startswith("float") and (
            is_alike or type(other) in (int, float)
        )
        return Array(self.dtype_name if keeps_dtype else None)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _arithmetic
    __pow__ = __rpow__ = __matmul__ = __rmatmul__ = __neg__ = __abs__ = _arithmetic

    def _comparison(self, other: Value) -> Value:
        return NotImplemented if isinstance(other, Staged) else Unknown(Imported("numpy.comparison"))

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _comparison
    __hash__ = Model.__hash__


def _inferred(value: Value, depth: int = 4) -> str | None:
    if isinstance(value, Array):
        return value.dtype_name
    if not isinstance(value, list | tuple):
        return "int64" if isinstance(value, range) else _OF_PYTHON.get(type(value))
    if not depth or len(value) > 4**depth:
        return None
    names = {_inferred(item, depth - 1) for item in value}
    return names.pop() if len(names) == 1 else "float64" if names == {"int64", "float64"} else None


def _maker(position: int, default: Callable[[tuple[Value, ...]], str | None]) -> Callable[..., Array]:
    """A function whose argument at `position` is the dtype."""

    def make(*arguments: Value, **keywords: Value) -> Array:
        dtype = arguments[position] if len(arguments) > position else keywords.get("dtype")
        if dtype is None and not is_vague(list(keywords)):
            return Array(default(arguments))
        return Array(dtype_name(dtype))

    return make


def _dtype(dtype: Value, *_arguments: Value, **_keywords: Value) -> Value:
    name = dtype_name(dtype)
    return library_result("numpy.dtype") if name is None else NumpyDtype(name)


def _on_a_number(name: str) -> Callable[..., Value]:
    def compute(value: Value, *others: Value, **options: Value) -> Value:
        if type(value) not in (int, float) or others or options:
            return library_result(f"numpy.{name}")
        return call(float, fold(getattr(math, name), [value], {}))

    return compute


def _position_of(choose: Callable[..., Value]) -> Callable[..., Value]:
    def find(a: Value, *others: Value, **options: Value) -> Value:
        values = collect(a) if type(a) in (list, tuple) and not others and not options else []
        if not values or not all(type(value) in (int, float) for value in values):
            return library_result(f"numpy.arg{choose.__name__}")
        return values.index(choose(values))

    return find


def numpy_module(_library: PythonLibrary) -> LibraryModule:
    def doubles(_arguments: Value) -> str:
        return "float64"

    like_first = _maker(1, lambda arguments: _inferred(arguments[0]) if arguments else None)
    random: dict[str, Value] = {
        **dict.fromkeys(("rand", "randn", "random", "random_sample", "standard_normal"), _draw),
        **dict.fromkeys(
            ("normal", "uniform"), lambda *arguments, **options: _draw(*arguments[2:], **options)
        ),
    }
    random["randint"] = lambda *bounds, **options: (
        _maker(3, lambda _: "int64")(*bounds, **options)
        if len(bounds) > 2 or "size" in options
        else library_result("numpy.random.randint")
    )
    return LibraryModule(
        "numpy",
        {
            **{alias: NumpyDtype(name) for alias, name in _NAMES.items()},
            "int": int,
            "float": float,
            "bool": bool,
            "object": object,
            "str": str,
            "pi": 3.141592653589793,
            "e": 2.718281828459045,
            "inf": float("inf"),
            "newaxis": None,
            **dict.fromkeys(("zeros", "ones", "empty", "identity"), _maker(1, doubles)),
            **dict.fromkeys(("array", "asarray", "zeros_like", "ones_like"), like_first),
            **{name: _on_a_number(name) for name in ("ceil", "floor")},
            "arange": _maker(3, _inferred),
            "argmax": _position_of(max),
            "argmin": _position_of(min),
            "dtype": _dtype,
            "eye": _maker(3, doubles),
            "full": _maker(2, lambda arguments: _inferred(arguments[1:2])),
            "linspace": _maker(5, doubles),
            "ndarray": Array,
            "random": LibraryModule("numpy.random", random),
        },
    )


def _draw(*sizes: Value, **options: Value) -> Value:
    """With no size, the result is a Python float."""
    return Array("float64") if sizes or "size" in options else library_result("numpy.random.random")

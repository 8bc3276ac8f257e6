"""`numpy`: an array's dtype decides which kernels a constant has. Only short rows of integers are known."""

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
_MOST_KNOWN_ITEMS = 64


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

    def __getitem__(self, _index: Value) -> Value:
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


def _keeping_type(name: str) -> Callable[..., Value]:
    def compute(self: Integer, other: Value) -> Value:
        if not isinstance(other, int) or (not other and name in ("__floordiv__", "__mod__")):
            return NotImplemented
        result = getattr(int, name)(self, other)
        return Integer(result) if result.bit_length() < 32 else Array()

    return compute


class Integer(int, Model):
    """An item of a known array. It counts and prints as an `int`, but makes no int32 tensor as one would."""

    __add__, __radd__, __sub__, __rsub__, __mul__, __rmul__, __floordiv__, __mod__ = (
        _keeping_type(f"__{name}__")
        for name in ("add", "radd", "sub", "rsub", "mul", "rmul", "floordiv", "mod")
    )

    def __str__(self) -> str:
        return int.__repr__(self)

    def item(self) -> int:
        return int(self)


class KnownArray(Array):
    """A short row of integers, such as the numbers of some GPUs. Known until something may change it."""

    def __init__(self, dtype_name: str | None, items: list[int]) -> None:
        super().__init__(dtype_name)
        self._items: list[Integer] | None = [Integer(item) for item in items]

    def _escape_(self) -> None:
        self._items = None

    def __getattr__(self, name: str) -> Value:
        if self._items is not None and name in ("shape", "size", "tolist"):
            items = [int(item) for item in self._items]
            return {"shape": (len(items),), "size": len(items), "tolist": items.copy}[name]
        if not name.startswith("_") and not name.endswith("_"):
            self._escape_()  # It may be a method that works in place, or gives a view.
        return super().__getattr__(name)

    def __getitem__(self, index: Value) -> Value:
        if (
            self._items is not None
            and isinstance(index, int)
            and -len(self._items) <= index < len(self._items)
        ):
            return self._items[index]
        if isinstance(index, slice):
            self._escape_()  # A slice is a view, through which it may be written.
        return super().__getitem__(index)

    def __setitem__(self, _index: Value, _value: Value) -> None:
        self._escape_()

    def _in_place(self, other: Value) -> Value:
        self._escape_()
        return self._arithmetic(other)

    __iadd__ = __isub__ = __imul__ = __ifloordiv__ = __imod__ = _in_place

    def __iter__(self) -> Iterator[Value]:
        return super().__iter__() if self._items is None else iter(self._items)

    def __len__(self) -> Value:
        return super().__len__() if self._items is None else len(self._items)


def _known(array: Array, items: Value) -> Array:
    """The array with those items, if they are a short row of integers."""
    is_row = type(items) in (list, tuple, range) and not items[_MOST_KNOWN_ITEMS:]
    if (
        is_row
        and array.dtype_name in ("int32", "int64")
        and all(type(each) in (int, Integer) for each in items)
    ):
        return KnownArray(array.dtype_name, list(items))
    return array


def _arange(*arguments: Value, **keywords: Value) -> Array:
    array = _maker(3, _inferred)(*arguments, **keywords)
    bounds = arguments[:3]
    is_plain = bounds and all(isinstance(each, int) for each in bounds) and all(bounds[2:])
    return _known(array, range(*bounds)) if is_plain and keywords.keys() <= {"dtype"} else array


def _array(*arguments: Value, **keywords: Value) -> Array:
    array = _maker(1, lambda given: _inferred(given[0]) if given else None)(*arguments, **keywords)
    if arguments and isinstance(arguments[0], KnownArray):
        arguments[0]._escape_()  # The result may be the same array.
    return _known(array, arguments[0]) if arguments and keywords.keys() <= {"dtype"} else array


def _inferred(value: Value, depth: int = 4) -> str | None:
    if isinstance(value, Array):
        return value.dtype_name
    if not isinstance(value, list | tuple):
        return "int64" if isinstance(value, range | Integer) else _OF_PYTHON.get(type(value))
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
    random |= {name: _generator_maker(name) for name in ("RandomState", "default_rng")}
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
            **dict.fromkeys(("zeros_like", "ones_like"), like_first),
            **dict.fromkeys(("array", "asarray"), _array),
            **{name: _on_a_number(name) for name in ("ceil", "floor")},
            "arange": _arange,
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


def _generator_maker(name: str) -> Callable[..., Unknown]:
    """A generator of random numbers is never None, which programs test before they make their own."""

    def make(*_: Value, **__: Value) -> Unknown:
        generator = library_result(f"numpy.random.{name}")
        generator.truth = True
        return generator

    return make


def _draw(*sizes: Value, **options: Value) -> Value:
    """With no size, the result is a Python float."""
    return Array("float64") if sizes or "size" in options else library_result("numpy.random.random")

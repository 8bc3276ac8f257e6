"""`six`, `builtins` and the other bridges between Python 2 and 3."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    BUILTINS,
    Imported,
    Lazy,
    Unknown,
    Value,
    call,
    current,
    get_attribute,
    is_user_class,
    iterate,
    make_class,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.abc import Abstract
from placelint.libraries.stdlib.functools import wraps


def builtins_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("builtins", BUILTINS)


def _view(name: str) -> Callable[..., Value]:
    def view(mapping: Value) -> Value:
        found = call(get_attribute(mapping, name))
        return found if isinstance(found, Unknown) else iterate(found)

    return view


def _with_metaclass(metaclass: Value, *bases: Value) -> Value:
    if metaclass is Abstract:
        return make_class("Base", bases, {}, {"metaclass": metaclass})
    if not isinstance(metaclass, type) or not is_user_class(metaclass):
        return bases[0] if len(bases) == 1 else make_class("Base", bases, {}, {})

    def make(_maker: type, name: str, _bases: Value, body: dict[str, Value]) -> Value:
        return make_class(name, bases, body, {"metaclass": metaclass})

    maker = make_class("Maker", [type], {"__new__": make}, {})
    return type.__new__(maker, "Base", (), {"__module__": maker.__module__})


def _add_metaclass(metaclass: Value) -> Value:
    def decorate(cls: Value) -> Value:
        if not all(
            kind is Abstract or (isinstance(kind, type) and is_user_class(kind)) for kind in (cls, metaclass)
        ):
            return cls
        body = {name: value for name, value in vars(cls).items() if name not in ("__dict__", "__weakref__")}
        made = make_class(cls.__name__, cls.__bases__, body, {"metaclass": metaclass})
        classes = current().classes
        classes.update({site: made for site, known in classes.items() if known is cls})
        return made

    return decorate


def _ensure(kind: type, method: str) -> Callable[..., Value]:
    return lambda s, *_, **__: s if isinstance(s, kind | Unknown) else call(get_attribute(s, method))


def _helpers() -> dict[str, Value]:
    views = {
        prefix + name: _view(name) for prefix in ("iter", "view") for name in ("items", "keys", "values")
    }
    return {
        **views,
        "PY2": False,
        "PY3": True,
        "text_type": str,
        "binary_type": bytes,
        "next": BUILTINS["next"],
        "string_types": (str,),
        "integer_types": (int,),
        "class_types": (type,),
        **dict.fromkeys(("u", "python_2_unicode_compatible"), unchanged),
        **dict.fromkeys(("ensure_str", "ensure_text"), _ensure(str, "decode")),
        **dict.fromkeys(("b", "ensure_binary"), _ensure(bytes, "encode")),
        "add_metaclass": _add_metaclass,
        "callable": BUILTINS["callable"],
        "with_metaclass": _with_metaclass,
        "wraps": wraps,
    }


def six_module(library: PythonLibrary) -> LibraryModule:
    def moved(module: str, name: str) -> Lazy:
        return Lazy(lambda: library.module(module).get(name))

    moves = {
        **{name: BUILTINS[name] for name in ("filter", "map", "range", "xrange", "zip")},
        "builtins": Lazy(lambda: library.module("builtins")),
        "collections_abc": moved("collections", "abc"),
        "reduce": moved("functools", "reduce"),
        "urllib": Unknown(Imported("urllib")),
        "zip_longest": moved("itertools", "zip_longest"),
    }
    return LibraryModule("six", {**_helpers(), "moves": LibraryModule("six.moves", moves)})


def future_module(library: PythonLibrary) -> LibraryModule:
    utils = LibraryModule("future.utils", _helpers())
    return LibraryModule("future", {"builtins": library.module("builtins"), "utils": utils})


def past_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule("past", {"builtins": library.module("builtins")})

"""`functools`: wrappers, partial application, caches and dispatch."""

from __future__ import annotations

import re
from collections.abc import Callable
from types import MethodType

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Declined,
    Plain,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    collect,
    current,
    is_instance,
    is_unwieldy,
    is_vague,
    library_result,
    unknown_from,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary


def update_wrapper(wrapper: Value, wrapped: Value, *_arguments: Value, **_keywords: Value) -> Value:
    for name in ("__name__", "__qualname__", "__module__"):
        value = modelling.find_attribute(wrapped, name)
        if isinstance(value, str) and not isinstance(wrapper, type):
            modelling.set_attribute(wrapper, name, value)
    modelling.set_attribute(wrapper, "__wrapped__", wrapped)
    return wrapper


def wraps(wrapped: Value, *_arguments: Value, **_keywords: Value) -> Value:
    return lambda wrapper: update_wrapper(wrapper, wrapped)


class Wrapper(Plain):
    """A function that a library's decorator puts in place of the user's."""

    __wrapped__: Value

    def __init__(self, run: Callable[..., Value], wrapped: Value) -> None:
        self._run = run
        update_wrapper(self, wrapped)

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        return self._run(*arguments, **keywords)


class Partial(Plain):
    """`functools.partial`."""

    def __init__(self, function: Value, /, *arguments: Value, **keywords: Value) -> None:
        self.func, self.args, self.keywords = function, arguments, keywords

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        return apply(self.func, (*self.args, *arguments), {**self.keywords, **keywords})


class PartialMethod(Partial):
    """`functools.partialmethod`."""

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else Partial(self.func, instance, *self.args, **self.keywords)


class CachedProperty(Plain):
    """`functools.cached_property`: computed once for each instance."""

    def __init__(self, function: Value) -> None:
        self.func = function

    def __set_name__(self, _owner: type, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        if instance is None:
            return self
        value = call(self.func, instance)
        modelling.set_attribute(instance, self.attrname, value, object.__setattr__)
        return value


def _cache(function: Value) -> Value:
    results: dict[Value, Value] = {}

    def cached(*arguments: Value, **keywords: Value) -> Value:
        key = (arguments, tuple(keywords.items()))
        if is_unwieldy(key) or any(isinstance(value, str) and is_vague(value) for value in arguments):
            return apply(function, arguments, keywords)
        try:
            result = results.get(key, NOTHING)
        except TypeError:
            return apply(function, arguments, keywords)
        if result is NOTHING:
            result = results[key] = apply(function, arguments, keywords)
        return result

    wrapper = Wrapper(cached, function)
    vars(wrapper).update(cache_clear=lambda: results.clear(), cache_info=nothing)
    return wrapper


def _lru_cache(maxsize: Value = None, typed: Value = False) -> Value:
    return _cache(maxsize) if callable(maxsize) and not isinstance(maxsize, Unknown) else _cache


def _single_dispatch(function: Value, position: int = 0) -> Value:
    """The argument at `position` picks the implementation."""
    registered: list[tuple[Value, Value]] = []

    def register(cls: Value, func: Value = None) -> Value:
        if func is None and type(cls) is UserFunction:
            cls, func = _annotated_class(cls, position), cls
        if func is None:
            return lambda func: register(cls, func)
        registered.append((cls, func))
        return func

    def dispatch(*arguments: Value, **keywords: Value) -> Value:
        current().spend(len(registered))
        subject = arguments[position]
        exact = [func for cls, func in registered if cls is type(subject)]
        fitting = [(is_instance(subject, cls), func) for cls, func in registered]
        chosen = exact[-1:] or [func if fits is True else fits for fits, func in fitting if fits is not False]
        if len(chosen) > 1:
            chosen = [library_result("functools.singledispatch")]
        return apply(chosen[0] if chosen else function, arguments, keywords)

    wrapper = Wrapper(dispatch, function)
    vars(wrapper)["register"] = register
    return wrapper


def _annotated_class(function: UserFunction, position: int) -> Value:
    """The lowered tree keeps no annotations, so a simple one is read from the source."""
    name = function.parameters[position][0]
    found = re.search(rf"[(,]\s*{name}\s*:\s*([\w.]+)\s*[,)=]", function.site.text)
    return call(current().builtins["eval"], found[1]) if found else Unknown("a class")


def _comparing(compare: Value) -> Value:
    def less(self: Value, other: Value) -> Value:
        return modelling.compare("<", call(compare, self.obj, other.obj), 0)

    return type("Key", (Plain,), {"__init__": lambda self, obj: setattr(self, "obj", obj), "__lt__": less})


def _reduce(function: Value, iterable: Value, initial: Value = NOTHING) -> Value:
    values = ([] if initial is NOTHING else [initial]) + collect(iterable)
    known = [value for value in values if value is not MORE]
    if not known:
        return Unknown("a reduction") if values else current().fail(TypeError("nothing to reduce"))
    total = known[0]
    for value in known[1:]:
        total = call(function, total, value)
    return total if len(known) == len(values) else unknown_from("a reduction", total)


def _total_ordering(cls: Value) -> Value:
    if not isinstance(cls, type):
        raise Declined("the class is unknown")
    if "__lt__" in vars(cls):
        derived = {
            "__gt__": lambda a, b: modelling.compare("<", b, a),
            "__le__": lambda a, b: modelling.unary("not", modelling.compare("<", b, a)),
            "__ge__": lambda a, b: modelling.unary("not", modelling.compare("<", a, b)),
        }
        for name in derived.keys() - vars(cls).keys():
            modelling.set_attribute(cls, name, derived[name])
    return cls


def functools_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "functools",
        {
            "cache": _cache,
            "cached_property": CachedProperty,
            "cmp_to_key": _comparing,
            "singledispatch": lambda func: _single_dispatch(func),
            "singledispatchmethod": lambda func: _single_dispatch(func, 1),
            "lru_cache": _lru_cache,
            "partial": Partial,
            "partialmethod": PartialMethod,
            "reduce": _reduce,
            "total_ordering": _total_ordering,
            "update_wrapper": update_wrapper,
            "wraps": wraps,
        },
    )

"""Slim's `arg_scope`, which supplies default arguments to the functions that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import MethodType
from typing import TypeAlias, TypeVar

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    MORE,
    NOTHING,
    Model,
    Origin,
    Unknown,
    Value,
    apply,
    collect,
    find_attribute,
)
from placelint.libraries.keras.keras_object import as_keywords
from placelint.tensorflow.runtime.namespace import LibraryFunction
from placelint.tensorflow.runtime.registry import as_written, models, takes_arguments_as_written
from placelint.tensorflow.runtime.scopes import Scope, replacing
from placelint.tensorflow.runtime.state import runtime

_Function = Callable[..., Value]
_Model = TypeVar("_Model")
# For each function, by `_key`, the arguments that it is to be given.
_Defaults: TypeAlias = dict[Value, dict[str, Value]]


class _ArgScopes:
    """The innermost `arg_scope` of one run."""

    def __init__(self) -> None:
        # The arguments under MORE are for every function that has none.
        self.current: _Defaults = {}


def in_slim(*names: str, module: str = "") -> Callable[[_Model], _Model]:
    """`models`, for names in `tf.contrib.slim` and `tf_slim`."""
    prefix = f"{module}." if module else ""
    return models(*(f"{package}.{prefix}{name}" for name in names for package in ("contrib.slim", "tf_slim")))


def _supplied(key: Value) -> dict[str, Value]:
    scope = runtime().state(_ArgScopes).current
    return scope.get(key, scope.get(MORE, {}))


def with_arg_scope(function: _Function) -> _Function:
    """For a model of a function that takes part in arg scopes. It gets every argument by name."""

    @as_written  # An argument that the caller leaves out must stay out, or it would hide the scope's.
    def supplying(**given: Value) -> Value:
        return function(**_supplied(supplying) | given)

    return supplying


class _ArgScoped(Model):
    """The user's function under `add_arg_scope`: the scope fills in what a call leaves out."""

    def __init__(self, function: Value) -> None:
        self.__wrapped__, self._key_op = function, self
        self.__name__ = find_attribute(function, "__name__")

    def __get__(self, instance: Value, _owner: type | None = None) -> _ArgScoped | MethodType:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        supplied = {name: value for name, value in _supplied(self).items() if value is not MORE}
        return apply(self.__wrapped__, arguments, supplied | keywords)


@in_slim("add_arg_scope")
def _add_arg_scope(func: Value) -> _ArgScoped:
    return _ArgScoped(func)


@in_slim("arg_scope_func_key")
def _key(op: Value) -> Value:
    if not isinstance(op, LibraryFunction):
        key = NOTHING if isinstance(op, Unknown) else find_attribute(op, "_key_op")
        return op if key is NOTHING else key
    return op.model_ if takes_arguments_as_written(op.model_) else op


@in_slim("current_arg_scope")
def _current_arg_scope() -> _Defaults:
    return runtime().state(_ArgScopes).current


def _blurred(scope: _Defaults, origin: Origin) -> _Defaults:
    """The defaults inside an unknown scope. It may set anything, but slim's own never set a device."""
    vague: dict[str, Value] = {ANY_KEYWORDS: None, "normalizer_fn": MORE, "is_training": MORE}
    if not origin.is_within("tensorflow"):
        vague["device"] = MORE
    return {MORE: vague} | {key: options | vague for key, options in scope.items()}


@contextmanager
def _entered(given: Value, options: dict[str, Value]) -> Iterator[_Defaults]:
    scopes = runtime().state(_ArgScopes)
    if isinstance(given, Unknown):
        scope = _blurred(scopes.current, given.origin)
    elif isinstance(given, dict):
        scope = {key: as_keywords(each) for key, each in dict.items(given)}
    else:
        keys = [_key(op) for op in collect(given) if op is not MORE and callable(op)]
        scope = scopes.current | {key: _supplied(key) | options for key in keys}
    with replacing(scopes, current=scope):
        yield scope


@in_slim("arg_scope")
def _arg_scope(list_ops_or_scope: Value, **options: Value) -> Scope:
    return Scope(lambda: _entered(list_ops_or_scope, options))

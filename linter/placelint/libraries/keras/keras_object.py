"""What Keras's classes share: one model serves a class, its subclasses, and every version of Keras."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Model,
    Parameter,
    Unknown,
    Value,
    apply,
    current,
    is_user_class,
)
from placelint.libraries.keras.generations import Generation, generation_of
from placelint.libraries.keras.recorded import NO_FACTS, facts_for
from placelint.libraries.keras.settings import KerasSettings
from placelint.source import HOLE
from placelint.tensorflow import catalog
from placelint.tensorflow.api.module import snake_case
from placelint.tensorflow.runtime.arguments import bind, defaults
from placelint.tensorflow.runtime.registry import models, name_in
from placelint.tensorflow.runtime.state import runtime

_Model = TypeVar("_Model")
_PACKAGES = (
    *("keras", "tf_keras", "tf_keras.api._v1.keras"),
    *("tensorflow.keras", "tensorflow.compat.v1.keras", "tensorflow.python.keras"),
)
_ONE_FOR_EACH_AXIS = ("kernel_size", "strides", "dilation_rate", "pool_size")
_NOT_KEPT_AS_GIVEN = (
    "input_shape",
)  # The attribute has the batch's axis too, and comes from the first call.
_RANK = re.compile(r"([123])D")


def in_keras(*paths: str, subclasses: bool = False) -> Callable[[_Model], _Model]:
    """`models`, for a path in each of the packages that hold a Keras."""
    return models(*(f"{package}.{path}" for path in paths for package in _PACKAGES), subclasses=subclasses)


def in_each_keras(path: str, make_model: Callable[[Callable[[], Generation]], object]) -> None:
    """Registers a function that must know whose it is. `make_model` gets the means to ask."""
    for package in _PACKAGES:
        models(f"{package}.{path}")(make_model(partial(_generation_in, package)))


def _generation_in(package: str) -> Generation:
    state = runtime()
    member = state.catalog.resolve(f"{package}.Model")
    return generation_of(state.version, member.target if member else "")


def as_keywords(given: Value) -> dict[str, Value]:
    """The keywords that `**given` passes."""
    pairs = dict.items(given) if isinstance(given, dict) else ()
    return {key if isinstance(key, str) else ANY_KEYWORDS: value for key, value in pairs}


def real_bases(cls: type) -> tuple[str, ...]:
    """The catalog's ids of the real class and its bases."""
    version, target = getattr(cls, "origin_", ("", ""))
    return catalog.load(version).bases(target) if target else ()


class _RealHierarchy(type):
    """Classes that share a model are siblings in Python, so the catalog says which derives from which."""

    def __subclasscheck__(cls, other: type) -> bool:
        if super().__subclasscheck__(other):
            return True
        origin = vars(cls).get("origin_")
        return origin is not None and isinstance(other, _RealHierarchy) and origin[1] in real_bases(other)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(type(instance), _RealHierarchy) and cls.__subclasscheck__(type(instance))


class KerasObject(Model, metaclass=_RealHierarchy):
    """Any of Keras's objects. It keeps the real constructor's arguments, and shows them as attributes."""

    origin_ = ("2.22", "")  # The version of TensorFlow, and the catalog's id of the real class.
    options_: Mapping[str, Value] = {}
    facts_ = NO_FACTS  # What real Keras was seen to do with those options.
    given_: tuple[Sequence[Value], Mapping[str, Value]] = ((), {})  # The arguments as they were passed.

    def configure_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        known = catalog.load(self.origin_[0])
        signature = next(filter(None, map(known.signature, real_bases(type(self)))), None)
        usual = defaults(signature) if signature else {}
        given = usual | bind(signature, arguments, keywords) if signature else {}
        self.options_, self.given_ = {**keywords, **given}, (arguments, keywords)
        options = dict(self.options_)
        if options.get("data_format", NOTHING) is None:
            options["data_format"] = runtime().state(KerasSettings).image_data_format
        self.facts_ = facts_for(self.origin_[0], real_bases(type(self)), options, usual)

    def option_(self, name: str, default: Value = None) -> Value:
        found = self.options_.get(name, NOTHING)
        if found is NOTHING:
            return Unknown(Parameter(name)) if ANY_KEYWORDS in self.options_ else default
        return found

    def __getattr__(self, name: str) -> Value:
        if name not in self.options_ or name in _NOT_KEPT_AS_GIVEN:
            raise AttributeError(name)
        value = self.options_[name]
        if name in _ONE_FOR_EACH_AXIS and type(value) is int:
            rank = _RANK.search(self.kind_)
            if rank is None or not self.kind_.startswith(("Conv", "Separable", "Depthwise")):
                return Unknown(name)  # Keras's versions differ over pooling layers.
            return (value,) * int(rank[1])
        return value

    @property
    def generation_(self) -> Generation:
        return generation_of(*self.origin_)

    @property
    def kind_(self) -> str:
        """The name of the library's class."""
        return name_in(self.origin_[1])

    def kinds_(self) -> list[str]:
        return [name_in(target) for target in real_bases(type(self))]

    def overrides_(self, method: str) -> bool:
        return any(is_user_class(cls) and method in vars(cls) for cls in type(self).__mro__)

    def get_config(self) -> Unknown:
        return Unknown("a configuration")

    @classmethod
    def from_config(cls, config: Value, *_: Value, **__: Value) -> Value:
        return apply(cls, [], as_keywords(config) if isinstance(config, dict) else {ANY_KEYWORDS: config})


class StatelessObject(KerasObject):
    """A Keras object whose constructor makes no variable and no op."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        self.configure_(arguments, keywords)


class _Names(Counter[str]):
    """How often each name has been given out, or -1 once that is unknown."""


def automatic_name(owner: KerasObject) -> str:
    """`dense`, `dense_1` and so on."""
    state, base = runtime(), snake_case(type(owner).__name__)
    counts: _Names = (state.default_graph if owner.generation_.numbers_names_per_graph else state).state(
        _Names
    )
    count = counts[base]
    if count < 0:
        return f"{base}_{HOLE}"
    counts[base] += 1
    current().advancing((id(counts), base), lambda: counts.__setitem__(base, -1))
    return f"{base}_{count}" if count else base


def forget_names() -> None:
    runtime().state(_Names).clear()

"""`tf.layers`: Keras's layers, each with a variable scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from placelint.interpreter.modelling import Unknown, Value, call, more, unknown_from
from placelint.libraries.keras.builtin_layers import (
    BatchNormalization,
    Dropout,
    KernelLayer,
    ModelledLayer,
    Weightless,
)
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.recorded import RecordedWeight
from placelint.libraries.keras.weights import Weight
from placelint.tensorflow.api.module import snake_case
from placelint.tensorflow.api.variable_scope import get_variable, variable_scope
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import dtype_of
from placelint.tensorflow.runtime.graphs import add_to_collection
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named, replacing
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.variables import Variable

_POOLS = tuple(f"{kind}Pooling{rank}D" for kind in ("Average", "Max") for rank in (1, 2, 3))
_CONVOLUTIONS = (
    *("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose", "Conv3DTranspose"),
    *("SeparableConv1D", "SeparableConv2D"),
)


def weight_dtype(inputs: Value) -> str:
    """That of floating inputs. Otherwise float32, which has the most kernels and so causes no false alarm."""
    found = dtype_of(leaves(inputs))
    return found if found is not None and "float" in found else "float32"


def initializer_for(given: Value) -> Value:
    """The initializer that a string names. None, `get_variable`'s default, is placed as random ones are."""
    if not isinstance(given, str):
        return given
    return api(f"compat.v1.{given}_initializer")() if given in ("zeros", "ones") else None


@models("compat.v1.layers.Layer", "python.layers.base.Layer", subclasses=True)
class ScopedLayer(Layer):
    """`tf.layers.Layer`: it gets its weights from `get_variable`, and fills the graph's collections."""

    _scope: Value = None
    _reuse: Value = None

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        scope, reuse = keywords.pop("_scope", None), keywords.pop("_reuse", None)
        super().__init__(*arguments, **keywords)
        self._reuse = self.options_.get("reuse") if reuse is None else reuse
        if scope is not None and not (isinstance(scope, str) and not scope):
            with variable_scope(scope) as captured:
                self._scope = captured

    @property
    def scope_name(self) -> Value:
        return Unknown("a layer's scope") if self._scope is None else self._scope.name

    def _set_scope(self, scope: Value = None) -> None:
        if self._scope is None:
            name = self.option_("name")
            base = snake_case(type(self).__name__) if name is None else name
            if scope is None and self._reuse is not None and self._reuse is not False:
                scope = base
            with variable_scope(scope, base) as captured:
                self._scope = captured

    @contextmanager
    def in_scope_(self) -> Iterator[None]:
        self._set_scope()
        reuse = self.built is True or self._reuse
        with (
            variable_scope(self._scope, reuse=reuse, auxiliary_name_scope=False) as scope,
            named(scope.original_name_scope),
        ):
            yield

    def create_(self, name: Value, regularizer: Value, **options: Value) -> Weight:
        state = runtime()
        made_before = state.variables_made
        options["initializer"] = initializer_for(options["initializer"])
        options["dtype"] = dtype_object(dtype_name(options["dtype"]))
        options["trainable"] = options["trainable"] if self.trainable is True else self.trainable
        with self.in_scope_():
            weight = get_variable(name, **options)
            if regularizer is not None and state.variables_made > made_before:
                is_called = isinstance(weight, Variable) and not isinstance(regularizer, str)
                self.collect_("regularization_losses", call(regularizer, weight) if is_called else more())
        return weight if isinstance(weight, Variable) else unknown_from("a variable", weight)

    def collect_(self, key: str, items: Value) -> None:
        for item in () if runtime().graph.is_eager else leaves(items):
            if item is not None:
                add_to_collection(key, item)

    def add_loss(self, /, losses: Value = None, *_: Value, **__: Value) -> None:
        super().add_loss()
        self.collect_("regularization_losses", more() if callable(losses) else losses)

    def updated_(self, updates: Sequence[Value]) -> None:
        super().updated_(updates)
        self.collect_("update_ops", updates)

    def is_as_recorded_(self) -> bool:
        return isinstance(self, ModelledLayer)  # It derives from the Keras layer of its name.

    def as_input_(self, leaf: Value) -> Value:
        return leaf

    def run_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        given = dict(keywords)
        self._set_scope(given.pop("scope", None))
        if not self.built and self.option_("dtype") is None:
            self.dtype_policy_ = weight_dtype(arguments[:1] or given.get("inputs"))
        if "scope" in parameter_names(self.call):
            given["scope"] = self._scope
        if self.options_.get("activity_regularizer") is not None:
            self.add_loss(more())
        return super().run_(arguments, given)


class _BatchNormalization(ScopedLayer, BatchNormalization):
    """Its moving averages are never partitioned, and it updates them even if it is not trainable."""

    def parameter_(self, name: str, recorded: RecordedWeight) -> Weight:
        if recorded.trainable:
            return super().parameter_(name, recorded)
        self._set_scope()
        with replacing(self._scope, partitioner=None):
            return super().parameter_(name, recorded)

    def is_frozen_(self) -> bool:
        return False


def _function(path: str, *, has_scope: bool) -> Callable[..., Value]:
    """`tf.layers.dense(inputs, ...)` is `tf.layers.Dense(...)(inputs)`, and so on."""

    def apply_layer(inputs: Value, reuse: Value = None, **options: Value) -> Value:
        passed = {"training": options.pop("training")} if "training" in options else {}
        if has_scope:
            options |= {"_scope": options.get("name"), "_reuse": reuse}
        return api(path)(**options)(inputs, **passed)

    return apply_layer


def _register(model: type[Layer], module: str, *names: str) -> None:
    scoped = model if issubclass(model, ScopedLayer) else type(model.__name__, (ScopedLayer, model), {})
    for name in names:
        for package in ("compat.v1.layers", f"python.layers.{module}"):
            models(f"{package}.{name}", subclasses=True)(scoped)
            function = _function(f"{package}.{name}", has_scope=model.is_lazy_)
            models(f"{package}.{snake_case(name)}")(function)


_register(KernelLayer, "core", "Dense")
_register(KernelLayer, "convolutional", *_CONVOLUTIONS)
_register(_BatchNormalization, "normalization", "BatchNormalization")
_register(Dropout, "core", "Dropout")
_register(Weightless, "core", "Flatten")
_register(Weightless, "pooling", *_POOLS)

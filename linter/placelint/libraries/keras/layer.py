"""The base of all layers: tracking, and building on the first call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from placelint.interpreter.modelling import (
    MORE,
    Shape,
    TensorValue,
    Unknown,
    Value,
    apply,
    call,
    current,
    library_result,
    more,
)
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.settings import KerasSettings, is_on_another_backend
from placelint.libraries.keras.symbolic import is_symbolic, record_call
from placelint.libraries.keras.weight_owner import WeightOwner
from placelint.libraries.keras.weights import SeedGenerator, Weight, trace_and_discard
from placelint.libraries.numpy import Array
from placelint.tensorflow.api.module import Tracked, distinct, keeping
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.scopes import init_scope, named, replacing, under_unknown_scope
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import Variable

_COMPILABLE = tuple(
    f"keras.src.layers.{package}."
    for package in (
        *("activations", "attention", "convolutional", "core", "merging", "normalization", "pooling"),
        *("regularization", "reshaping"),
    )
)


@dataclass
class CallContext:
    """What a layer's call passes down to the calls inside it."""

    training: Value = None


@in_keras("layers.Layer", subclasses=True)
class Layer(WeightOwner, Tracked):
    """`keras.layers.Layer`, and each of the library's layers that has no model of its own."""

    built: Value = False
    trainable: Value = True
    supports_jit: Value = True
    is_lazy_ = False  # The library's `build` makes weights.
    may_be_built_ = False  # Code that was not followed may have called it.
    has_losses_ = False
    penalized_: Sequence[Weight] = ()  # The weights that have a regularizer.
    updates_: Sequence[Value] = ()

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        self.trainable = self.option_("trainable", True)
        self.set_up_()
        if self.is_lazy_ and not is_on_another_backend(self.generation_):
            for use in runtime().open_scopes:
                use.lazy_layers.append(current().site())

    def __init_subclass__(cls, /, **_keywords: Value) -> None:
        build = vars(cls).get("build")
        if parameter_names(build):
            cls.build = _building(build)  # type: ignore[method-assign]

    def set_up_(self) -> None:
        """The rest of a library class's constructor."""
        if self.kind_ in ("Layer", "Model", "Network", "RNNCell", "LayerRNNCell", "AbstractRNNCell"):
            return
        self.has_unseen_weights_ = True
        # Keras 3 keeps XLA only from some of its preprocessing and recurrent layers, and their holders.
        holds_others = any(name.startswith(("layer", "cell")) for name in self.options_)
        if holds_others or not self.origin_[1].startswith(_COMPILABLE):
            self.supports_jit = Unknown(f"whether XLA can compile {self.kind_}")

    def _escape_(self) -> None:
        for layer in self.flattened_():
            if isinstance(layer, Layer):
                layer.may_be_built_ = True

    # Tracking

    def held_(self) -> Iterable[Value]:
        return [*self.own_weights_(), *self.parts_()] if self.generation_.is_tf_module else ()

    def flattened_(self) -> list[Layer | Unknown]:
        """This layer and all those inside it."""
        found: dict[int, Layer | Unknown] = {}
        pending: list[Layer | Unknown] = [self]
        while pending:
            layer = pending.pop()
            if id(layer) not in found:
                found[id(layer)] = layer
                pending += reversed(layer.sublayers_()) if layer is not MORE else ()
        return distinct(found.values())

    def sublayers_(self) -> list[Layer | Unknown]:
        return distinct(part for part in self.parts_() if part is MORE or isinstance(part, Layer))

    def gather_(self, *, only_trainable: bool, seen: set[int]) -> Iterator[Weight]:
        if id(self) in seen or (only_trainable and self.trainable is False):
            return
        seen.add(id(self))
        if (self.may_be_built_ and not self.built) or (only_trainable and self.trainable is not True):
            yield more()
            return
        yield from self.own_weights_()
        for part in self.parts_():
            if isinstance(part, Layer):
                yield from part.gather_(only_trainable=only_trainable, seen=seen)
            elif isinstance(part, Tracked) and self.generation_.is_tf_module:
                yield from getattr(part, "variables", ())

    @property
    def weights(self) -> list[Weight]:
        return distinct(self.gather_(only_trainable=False, seen=set()))

    @property
    def variables(self) -> list[Weight]:
        parts = [part for layer in self.flattened_() if layer is not MORE for part in layer.parts_()]
        return distinct([*self.weights, *(part.state for part in parts if isinstance(part, SeedGenerator))])

    @property
    def trainable_weights(self) -> list[Weight]:
        return keeping(self.gather_(only_trainable=True, seen=set()), trainable=True)

    @property
    def non_trainable_weights(self) -> list[Weight]:
        trained = {id(weight) for weight in self.trainable_weights if weight is not MORE}
        return [weight for weight in self.weights if id(weight) not in trained]

    trainable_variables, non_trainable_variables = trainable_weights, non_trainable_weights

    @property
    def losses(self) -> list[Tensor | Unknown]:
        layers = self.flattened_()
        if not any(layer is MORE or layer.has_losses_ or layer.is_regularized_() for layer in layers):
            return []
        penalized = [weight for layer in layers if layer is not MORE for weight in layer.penalized_]
        return [opaque(*penalized, dtype=dtype_name(self.dtype)), more()]

    def is_regularized_(self) -> bool:
        return any(
            name.endswith("regularizer") and value is not None for name, value in self.options_.items()
        )

    def weight_(self, name: Value = None, **options: Value) -> Weight:  # type: ignore[override]
        weight = super().weight_(name, **options)
        if options.get("regularizer") is not None:
            self.has_losses_, self.penalized_ = True, [*self.penalized_, weight]
        return weight

    def add_loss(self, /, *_arguments: Value, **_keywords: Value) -> None:
        self.has_losses_ = True

    def add_update(self, /, updates: Value, *_: Value, **__: Value) -> None:
        given = leaves(updates)
        self.updated_(
            [call(each) if callable(each) and not isinstance(each, Unknown) else each for each in given]
        )

    def updated_(self, updates: Sequence[Value]) -> None:
        if not runtime().outermost.is_eager:
            self.updates_ = [*self.updates_, *updates]

    @property
    def updates(self) -> list[Value]:
        layers = self.flattened_()
        return distinct(each for layer in layers for each in ([layer] if layer is MORE else layer.updates_))

    def get_weights(self) -> Unknown:
        return Unknown(TensorValue())

    def set_weights(self, weights: Value) -> None:
        pass

    def count_params(self) -> Unknown:
        return Unknown(Shape())

    def compute_output_shape(self, input_shape: Value) -> Unknown:
        return Unknown(Shape())

    # Building and calling

    def build(self, input_shape: Value = None, *_: Value, **__: Value) -> None:
        with self.building_():
            if self.has_unseen_weights_:
                may_have_made_variables()
            self.make_weights_()
        self.built = True

    def make_weights_(self) -> None:
        pass

    @contextmanager
    def building_(self) -> Iterator[None]:
        is_inside = runtime().graph.name_prefix.endswith(f"{self.name_}/")
        with (
            named(self.name_)
            if self.generation_.owners_name_their_weights and not is_inside
            else nullcontext()
        ):
            yield

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        if not self.has_unseen_weights_:
            return inputs
        return library_result(
            f"tensorflow.keras.{self.kind_}", stand_in_op(self.kind_, inputs, *arguments, certain=False)
        )

    def in_scope_(self) -> AbstractContextManager[object]:
        return named(self.name_)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        if is_on_another_backend(self.generation_):
            return Unknown("a tensor of another backend")
        builds_first = self.generation_.builds_before_calling
        given = [map_leaves(self.as_input_, arguments[0]), *arguments[1:]] if arguments else []
        if not is_symbolic(given, keywords):
            return self.run_(given, keywords)
        if builds_first:
            with self.in_scope_():
                self.build_once_(given, keywords)
        if runtime().outermost.is_eager or builds_first:
            results = trace_and_discard(
                lambda: self.run_(*_fresh([given, keywords])), defers_weights=builds_first
            )
            outputs = _fresh(results, keep_unknown=False)
        else:
            outputs = self.run_(given, keywords)
        record_call(self, given, keywords, outputs)
        return outputs

    apply = __call__

    def as_input_(self, leaf: Value) -> Value:
        """Keras casts floating inputs to the layer's own dtype."""
        wanted = dtype_name(self.compute_dtype)
        if isinstance(leaf, Array):
            given = dtype_name(leaf.dtype_name)
            return opaque(dtype=wanted if given and "float" in given else given)
        is_cast = isinstance(leaf, Tensor) and "float" in (leaf.dtype_ or "") and leaf.dtype_ != wanted
        if is_cast and self.generation_.casts_inputs and not is_symbolic(leaf):
            return stand_in_op("Cast", leaf, dtype=wanted, certain=False) if wanted else opaque(leaf)
        return leaf

    def run_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        calls = runtime().state(CallContext)
        names = parameter_names(self.call)
        position = names.index("training") - 1 if "training" in names else len(arguments)
        training = arguments[position] if position < len(arguments) else keywords.get("training")
        training = calls.training if training is None else training
        keywords = {name: value for name, value in keywords.items() if name != "training"}
        if "training" in names and position >= len(arguments) and training is not None:
            keywords["training"] = training
        with self.in_scope_(), replacing(calls, training=training):
            self.build_once_(arguments, keywords)
            if self.overrides_("call"):
                return apply(self.call, arguments, keywords)
            return self.call(*arguments, **keywords)

    def build_once_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        if isinstance(self.built, Unknown) or not self.built:
            with under_unknown_scope() if self.may_be_built_ else nullcontext():
                self.build_for_(arguments, keywords)
            self.built = True

    def build_for_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        shapes = map_leaves(lambda _: Unknown(Shape()), arguments[0] if arguments else None)
        extras = [Unknown(Shape()) for name in parameter_names(self.build)[2:] if name.endswith("_shape")]
        if not self.generation_.builds_before_calling:
            with init_scope() if runtime().outermost.is_eager else nullcontext():
                call(self.build, shapes)
            if self.may_be_built_ and self.overrides_("call"):
                trace_and_discard(
                    lambda: apply(self.call, *_fresh([arguments, keywords])), defers_weights=False
                )
            return
        is_tracing_to_build = runtime().state(KerasSettings).deferral is not None
        if (
            self.builds_by_running_()
            and (not is_tracing_to_build or self.may_be_built_)
            and any(layer is not MORE and not layer.built for layer in self.sublayers_())
        ):
            trace_and_discard(lambda: apply(self.call, *_fresh([arguments, keywords])), defers_weights=True)
        call(self.build, shapes, *extras)

    def builds_by_running_(self) -> bool:
        return self.overrides_("call") and not self.overrides_("build") and not self.is_lazy_

    def use_(self, *weights: Value) -> None:
        """Reads weights for a purpose that no gradient flows through."""
        with internal():
            for weight in leaves(weights):
                if isinstance(weight, Variable):
                    weight.as_tensor_()


def _building(build: Value) -> Callable[..., Value]:
    """Keras wraps the user's `build`, so these things happen whoever calls it."""

    def method(self: Layer, /, *arguments: Value, **keywords: Value) -> Value:
        with self.building_():
            result = call(build, self, *arguments, **keywords)
        if self.generation_.marks_built_after_build:
            self.built = True
        return result

    vars(method)["__wrapped__"] = build
    return method


def _fresh(structure: Value, *, keep_unknown: bool = True) -> Value:
    """The structure, with new tensors that lead back to nothing."""

    def replace(leaf: Value) -> Value:
        if isinstance(leaf, Operand) and not isinstance(leaf, Variable):
            return opaque(dtype=dtype_of(leaf))
        if not isinstance(leaf, Unknown):
            return leaf
        return (
            Unknown(leaf.origin, () if keep_unknown else (opaque(),))
            if leaf.sources or not keep_unknown
            else leaf
        )

    return map_leaves(replace, structure)

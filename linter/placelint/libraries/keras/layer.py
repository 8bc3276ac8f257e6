"""The base of all layers: tracking, and building on the first call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby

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
from placelint.libraries.keras.recorded import RecordedWeight
from placelint.libraries.keras.recorded_ops import through_recorded_ops
from placelint.libraries.keras.settings import KerasSettings, is_on_another_backend
from placelint.libraries.keras.symbolic import LayerCall, is_symbolic, record_call
from placelint.libraries.keras.weight_owner import WeightOwner, is_users
from placelint.libraries.keras.weights import SeedGenerator, Weight, trace_and_discard
from placelint.libraries.numpy import Array
from placelint.tensorflow.api.module import Tracked, distinct, keeping
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.scopes import init_scope, named, replacing, under_unknown_scope
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import Variable

_START_AT_ONE = ("gamma", "moving_variance")
# The classes that users derive from, which make nothing themselves.
_BASES = ("Layer", "Model", "Network", "RNNCell", "LayerRNNCell", "AbstractRNNCell")


@dataclass
class CallContext:
    """What a layer's call passes down to the calls inside it."""

    training: Value = None


@in_keras("layers.Layer", subclasses=True)
class Layer(WeightOwner, Tracked):
    """`keras.layers.Layer`, and each of the library's layers that needs no more than its record."""

    built: Value = False
    trainable: Value = True
    supports_jit: Value = True
    is_lazy_ = False  # The library's `build` makes weights.
    may_be_built_ = False  # Code that was not followed may have called it.
    has_losses_ = False
    penalized_: Sequence[Weight] = ()  # The weights that have a regularizer.
    users_penalties_: Sequence[tuple[Value, Weight]] = ()  # Those regularizers that the user wrote.
    updates_: Sequence[Value] = ()
    table_: Tensor | None = None  # A lookup layer's.
    seed_generator: SeedGenerator | None = None
    is_unrecorded_ = False
    first_call_: LayerCall | None = None  # On symbolic tensors.
    latest_losses_: Sequence[Value] = ()  # From `add_loss` and the user's regularizer, in the latest call.

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        self.trainable = self.option_("trainable", True)
        self.replay_constructor_()
        self.set_up_()
        if self.is_lazy_ and not is_on_another_backend(self.generation_):
            for use in runtime().open_scopes:
                use.lazy_layers.append(current().site())

    def __init_subclass__(cls, /, **_keywords: Value) -> None:
        build = vars(cls).get("build")
        if parameter_names(build):
            cls.build = _building(build)  # type: ignore[method-assign]

    def replay_constructor_(self) -> None:
        facts = self.facts_
        self.is_lazy_ |= any(each.stage == "build" for each in facts.weights())
        self.has_unseen_weights_ = "weight" in facts.doubtful
        if "refuses_xla" in facts.sure:
            self.supports_jit = False
        elif "refuses_xla" in facts.doubtful:
            self.supports_jit = Unknown(f"whether XLA can compile {self.kind_}")
        if any(each.uses_table for each in facts.ops("inference")):
            with init_scope(), named(self.name_), internal():
                self.table_ = sketch("HashTableV2", [], "resource", "hash_table")
        self.replay_weights_("constructor")

    def replay_weights_(self, stage: str) -> None:
        if stage in self.facts_.names("seed"):
            with named("seed_generator"):
                self.seed_generator = SeedGenerator()
        weights = [each for each in self.facts_.weights() if each.stage == stage]
        for scope, inside in groupby(weights, lambda each: each.path.rpartition("/")[0]):
            with named(scope) if scope else nullcontext():
                for each in inside:
                    name = each.path.rpartition("/")[2]
                    vars(self)[each.attribute or name] = self.parameter_(name, each)

    def parameter_(self, name: str, recorded: RecordedWeight) -> Weight:
        """A weight that takes its settings from the constructor's `NAME_initializer` and the like."""
        option = name.removesuffix("_kernel")
        usual = "glorot_uniform" if "kernel" in name else "ones" if name in _START_AT_ONE else "zeros"
        return self.weight_(
            name,
            shape=Unknown(Shape()),
            dtype=None if recorded.dtype == "float32" else recorded.dtype,
            initializer=self.options_.get(f"{option}_initializer", usual),
            regularizer=self.options_.get(f"{option}_regularizer"),
            constraint=self.options_.get(f"{option}_constraint"),
            trainable=recorded.trainable,
        )

    def set_up_(self) -> None:
        """The rest of a library class's constructor."""
        if self.kind_ not in _BASES and not self.facts_.is_own:
            self.is_unrecorded_ = self.has_unseen_weights_ = True
            self.supports_jit = Unknown(f"whether XLA can compile {self.kind_}")

    def recipe_(self) -> Callable[[], Value] | None:
        """The means to make a layer like this one with new weights, if its configuration is in sight."""
        if self.overrides_("__init__") or self.overrides_("from_config") or self.is_unrecorded_:
            return None
        given = [list(self.given_[0]), dict(self.given_[1])]
        inner = {id(leaf): leaf.recipe_() for leaf in leaves(given) if isinstance(leaf, Layer)}
        makers = {key: make for key, make in inner.items() if make is not None}
        if len(makers) < len(inner) or self.has_unseen_weights_:
            return None
        cls, trainable = type(self), self.trainable

        def make() -> Value:
            made = apply(cls, *map_leaves(lambda leaf: makers.get(id(leaf), lambda: leaf)(), given))
            if isinstance(made, Layer):
                made.trainable = trainable
            return made

        return make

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
        return [*self.users_losses_(layers), opaque(*penalized, dtype=dtype_name(self.dtype)), more()]

    def users_losses_(self, layers: Sequence[Layer | Unknown]) -> list[Value]:
        """Keras calls the regularizers each time. Not every Keras does so for a frozen weight."""
        pairs = [pair for layer in layers if layer is not MORE for pair in layer.users_penalties_]
        trained = {id(weight) for weight in self.trainable_weights} if pairs else ()
        latest = [each for layer in layers if layer is not MORE for each in layer.latest_losses_]
        return [
            *(call(regularizer, weight) for regularizer, weight in pairs if id(weight) in trained),
            *(each for each in latest if isinstance(each, Tensor) and each.graph_ is runtime().graph),
        ]

    def is_regularized_(self) -> bool:
        return any(
            name.endswith("regularizer") and value is not None for name, value in self.options_.items()
        )

    def weight_(self, name: Value = None, **options: Value) -> Weight:  # type: ignore[override]
        weight = super().weight_(name, **options)
        if options.get("regularizer") is not None:
            self.has_losses_, self.penalized_ = True, [*self.penalized_, weight]
        if is_users(options.get("regularizer")) and isinstance(weight, Variable):
            self.users_penalties_ = [*self.users_penalties_, (options["regularizer"], weight)]
        return weight

    def add_loss(self, /, *arguments: Value, **_keywords: Value) -> None:
        self.has_losses_ = True
        if runtime().graph.is_function:
            self.latest_losses_ = [*self.latest_losses_, *leaves(arguments[:1])]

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
        self.replay_weights_("build")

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
        if self.kind_ in _BASES:
            return inputs
        if not self.facts_.is_own:
            self.note_no_record_()
        facts, given = self.facts_, [inputs, *arguments, *keywords.values()]
        weights = [weight for weight, each in zip(self.made_, facts.weights(), strict=False) if each.is_read]
        returned = next(iter(facts.names("returns")), "float32" if weights else None)
        if returned is None and "float" not in (dtype_of(leaves(inputs)) or "float"):
            given = [opaque(given)]  # Only floating inputs were recorded, and a layer may cast others.
        dtype = self.result_dtype_ if returned == "float32" else returned
        outputs = stand_in_op(self.kind_, given, weights, dtype=dtype, certain=bool(weights))
        if facts.is_own and "tensor" in facts.sure:
            return outputs
        return library_result(f"tensorflow.keras.{self.kind_}", outputs)

    def note_no_record_(self) -> None:
        current().lose_sight(
            f"There is no record of the layer `{self.kind_}`, so its weights and ops were not checked.",
            "Check by hand that it has kernels on its device, and in XLA if it is compiled.",
        )

    @property
    def result_dtype_(self) -> str | None:
        return dtype_name(self.compute_dtype)

    def with_recorded_ops_(self, arguments: Sequence[Value], training: Value) -> Sequence[Value]:
        """The arguments of `call`, once the first has been through the ops that cannot run everywhere."""
        first = arguments[0] if arguments else None
        if not isinstance(first, Operand | Unknown) or not self.is_as_recorded_():
            return arguments
        dtype = self.result_dtype_ if self.made_ else dtype_of(first)
        dtype = dtype if "float" in (dtype or "") else None
        training = bool(training) if isinstance(training, int) else training
        return [
            through_recorded_ops(self.kind_, self.facts_, first, training, dtype, self.table_),
            *arguments[1:],
        ]

    def is_as_recorded_(self) -> bool:
        """Whether its `call` is the one in the record, which may be a base's."""
        return self.facts_.is_own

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
        made = record_call(self, given, keywords, outputs)
        self.first_call_ = self.first_call_ or made
        return outputs

    apply = __call__

    def __getattr__(self, name: str) -> Value:
        first = self.first_call_
        if name not in ("input", "output") or first is None or not first.arguments or self.may_be_built_:
            return super().__getattr__(name)
        return first.outputs if name == "output" else first.arguments[0]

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
            self.latest_losses_ = ()
            if self.overrides_("call"):
                outputs = apply(self.call, arguments, keywords)
            else:
                outputs = self.call(*self.with_recorded_ops_(arguments, training), **keywords)
            if is_users(regularizer := self.options_.get("activity_regularizer")):
                penalties = [call(regularizer, each) for each in leaves(outputs)]
                self.latest_losses_ = [*self.latest_losses_, *penalties]
            return outputs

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

"""Models: subclassed, functional and sequential."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from placelint.graph.nodes import Node
from placelint.interpreter.modelling import (
    MORE,
    Declined,
    ElementType,
    Parameter,
    Shape,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
    get_item,
    more,
)
from placelint.libraries.keras.builtin_layers import ModelledLayer, layer_models
from placelint.libraries.keras.generations import Generation
from placelint.libraries.keras.keras_object import in_each_keras, in_keras
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.settings import KerasSettings
from placelint.libraries.keras.symbolic import (
    LayerCall,
    calls_between,
    is_symbolic,
    known_ancestors,
    mark_input,
    nodes_in,
)
from placelint.libraries.keras.training import Trainer
from placelint.libraries.keras.weights import trace_and_discard
from placelint.source import HOLE
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, emit, opaque
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Tensor

_SHAPE_OPTIONS = ("input_shape", "batch_input_shape", "input_dim")


def _input(generation: Generation, dtype: Value = None, name: Value = None, tensor: Value = None) -> Tensor:
    state = runtime()
    dtype = dtype_name(state.state(KerasSettings).floatx if dtype is None else dtype)
    made: Tensor
    if isinstance(tensor, Tensor):
        made = tensor if not state.outermost.is_eager else opaque(dtype=tensor.dtype_)
    elif state.outermost.is_eager or tensor is not None or not generation.input_is_placeholder:
        made = opaque(dtype=dtype if tensor is None else None)
    else:
        made = emit("Placeholder", dtype=dtype or Unknown(ElementType()), name=name or "input")
        made.node_.internal = name is None
    mark_input(made)
    return made


def _input_function(generation: Callable[[], Generation]) -> Callable[..., Tensor]:
    return lambda dtype=None, name=None, tensor=None: _input(generation(), dtype, name, tensor)


in_each_keras("Input", _input_function)


@layer_models("InputLayer")
class _InputLayer(ModelledLayer):
    """Tells a `Sequential` the shape of its input."""

    built = True


@in_keras("Model", subclasses=True)
class _Model(Trainer):
    """`keras.Model`: the user's subclass, or a functional model, which repeats the calls that defined it."""

    calls_: Sequence[LayerCall] | None = None  # A functional model's.
    ends_: tuple[Value, Value] = (None, None)  # Its inputs and its outputs.
    is_open_ = False  # Code that was not followed may have added layers between the ends.
    is_being_called_ = False

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(
            **{name: value for name, value in keywords.items() if name not in ("inputs", "outputs")}
        )
        ends = [*arguments, *(keywords[name] for name in ("inputs", "outputs") if name in keywords)]
        if len(ends) >= 2:
            self.ends_, self.built = (ends[0], ends[1]), True
            self.calls_, self.is_open_ = calls_between(*self.ends_)
            if not self.overrides_("__init__") and "name" not in keywords:
                self.name_ = self.generation_.functional_name or self.name_

    def parts_(self) -> Iterable[Value]:
        called = [made.layer for made in self.calls_ or ()]
        return [*called, *([more()] if self.is_open_ else []), *super().parts_()]

    @property
    def layers(self) -> Value:
        if self.calls_ is None:
            return self.sublayers_()
        if self.is_chain_(self.calls_):
            first = api(f"{self.generation_.package}.layers.InputLayer")(name=HOLE)
            return [first, *(made.layer for made in self.calls_)]
        for made in self.calls_:  # The program may freeze any of them unseen.
            made.layer.trainable = Unknown("whether a layer is trainable")
        return Unknown("a model's layers", (self,))

    def outputs_(self) -> Value:
        return super().outputs_() if self.calls_ is None else self.ends_[1]

    def is_chain_(self, calls: Sequence[LayerCall]) -> bool:
        """Whether each layer feeds just the next. Only then is the order of Keras's `layers` known."""
        given = [self.ends_[0], *(made.outputs for made in calls)]
        taken = [*(made.arguments for made in calls), self.ends_[1]]
        return (
            not self.is_open_
            and len({id(made.layer) for made in calls if not made.layer.has_unseen_weights_}) == len(calls)
            and all(
                len(nodes_in(a)) == 1 and nodes_in(a) == nodes_in(b)
                for a, b in zip(given, taken, strict=True)
            )
        )

    def get_layer(self, name: Value = None, index: Value = None) -> Value:
        named = (layer for layer in self.sublayers_() if layer is not MORE and layer.name_ == name)
        return next(named, Unknown("a layer", (self,))) if isinstance(name, str) else _at(self.layers, index)

    def __getattr__(self, name: str) -> Value:
        if self.calls_ is None or name not in ("input", "inputs", "output", "outputs"):
            return super().__getattr__(name)
        end = self.ends_[name.startswith("output")]
        return leaves(end) if name.endswith("s") else end

    def build(self, input_shape: Value = None, *_: Value, **__: Value) -> None:
        if (
            self.generation_.model_build_runs_call
            and not self.built
            and not self.is_being_called_
            and self.overrides_("call")
        ):
            trace_and_discard(lambda: call(self.call, Unknown("a batch")), defers_weights=False)
        self.built = True

    def build_for_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        with replacing(self, is_being_called_=True):
            super().build_for_(arguments, keywords)

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        if self.calls_ is None:
            return Unknown("a model's outputs", (stand_in_op("Model", inputs, certain=False),))
        known: dict[Node, Value] = {}
        _match(self.ends_[0], inputs, known)
        for made in self.calls_:
            arguments, keywords = _replayed([list(made.arguments), dict(made.keywords)], known)
            _match(made.outputs, apply(made.layer, arguments, keywords), known)
        outputs = _replayed(self.ends_[1], known)
        return (
            map_leaves(lambda leaf: opaque(leaf, dtype=dtype_of(leaf)), outputs) if self.is_open_ else outputs
        )


def _at(layers: Value, index: Value) -> Value:
    if not isinstance(layers, Unknown) and not (type(index) is int and -len(layers) <= index < len(layers)):
        raise Declined("the index is unknown, or past the layers in sight")
    return get_item(layers, index)


def _match(symbolic: Value, given: Value, known: dict[Node, Value]) -> None:
    """Notes what each symbolic tensor stands for in this call."""
    wanted, offered = leaves(symbolic), leaves(given)
    for position, leaf in enumerate(wanted):
        value = offered[position] if len(offered) == len(wanted) else opaque(given)
        if isinstance(leaf, Tensor) and not isinstance(value, Tensor):
            value = opaque(value, dtype=leaf.dtype_)
        known.update(dict.fromkeys(nodes_in(leaf), value))


def _replayed(structure: Value, known: Mapping[Node, Value]) -> Value:
    def replay(leaf: Value) -> Value:
        if isinstance(leaf, Tensor) and leaf.node_ in known:
            return known[leaf.node_]
        if not is_symbolic(leaf):
            return leaf
        return stand_in_op("Operation", known_ancestors(leaf, known), dtype=dtype_of(leaf), certain=False)

    return map_leaves(replay, structure)


@in_keras("Sequential", subclasses=True)
class _Sequential(Trainer):
    """`keras.Sequential`. Once it knows the shape of its input, it builds each layer as that is added."""

    stack_: list[Value] = ()  # type: ignore[assignment]
    tip_: Value = None  # The symbolic output, once the input's shape is known.

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        self.stack_ = []
        layers = self.option_("layers")
        for layer in () if layers is None else collect(layers):
            self.add(layer)

    def add(self, layer: Value, rebuild: Value = True) -> None:
        if not isinstance(self.stack_, list):
            raise Declined("the constructor has not run")
        if isinstance(layer, Tensor | _InputLayer):
            self.tip_ = (
                layer if isinstance(layer, Tensor) else _input(self.generation_, layer.option_("dtype"))
            )
            return
        if not self.stack_ and self.tip_ is None:
            self.start_from_(layer)
        current().resizing(self.stack_, by_appending=True)
        self.stack_.append(layer)
        if self.tip_ is not None:
            self.extend_(layer)

    def pop(self, rebuild: Value = True) -> Value:
        current().resizing(self.stack_)
        self.tip_ = None if self.tip_ is None else _input(self.generation_, Unknown(ElementType()))
        return self.stack_.pop() if self.stack_ else Unknown("a layer")

    def start_from_(self, first: Value) -> None:
        """A first layer that knows the shape of its input makes the model build as it grows."""
        if not isinstance(first, Layer):
            self.may_be_built_ = True
            return
        options = (
            _SHAPE_OPTIONS[:2]
            if "Embedding" in first.kinds_() or "Dense" not in first.kinds_()
            else _SHAPE_OPTIONS
        )
        shapes = [first.option_(name) for name in options]
        is_shaped = getattr(first, "calls_", None) is not None or getattr(first, "tip_", None) is not None
        if any(isinstance(shape, Unknown) and isinstance(shape.origin, Parameter) for shape in shapes):
            self.may_be_built_ = True
        elif (
            is_shaped
            or any(shape is not None for shape in shapes)
            or ("Embedding" in first.kinds_() and self.generation_.embedding_has_input_shape)
        ):
            self.tip_ = _input(self.generation_)

    def extend_(self, layer: Value) -> None:
        with self.building_():
            outputs = call(layer, self.tip_)
        self.tip_ = outputs if is_symbolic(outputs) else _input(self.generation_, Unknown(ElementType()))
        self.built = True

    def parts_(self) -> Iterable[Value]:
        return [*(layer if isinstance(layer, Layer) else more() for layer in self.stack_), *super().parts_()]

    @property
    def layers(self) -> list[Value]:
        return list(self.stack_)

    def get_layer(self, name: Value = None, index: Value = None) -> Value:
        named = (layer for layer in self.stack_ if isinstance(layer, Layer) and layer.name_ == name)
        return next(named, Unknown("a layer", (self,))) if index is None else _at(self.stack_, index)

    def build(self, input_shape: Value = None, *_: Value, **__: Value) -> None:
        if self.tip_ is None:
            with self.building_():
                self.chain_(_input(self.generation_, Unknown(ElementType())))
        self.built = True

    def build_for_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        if self.generation_.builds_before_calling or self.may_be_built_ or self.overrides_("build"):
            call(self.build, Unknown(Shape()))

    def outputs_(self) -> Value:
        return super().outputs_() if self.tip_ is None else self.tip_

    def chain_(self, value: Value) -> Value:
        for layer in self.stack_:
            value = call(layer, value)
        return value

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        return self.chain_(inputs)

"""Models: subclassed, functional and sequential."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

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
    get_attribute,
    get_item,
    is_user_class,
    more,
)
from placelint.libraries.keras.builtin_layers import ModelledLayer, layer_models
from placelint.libraries.keras.generations import Generation, generation_of
from placelint.libraries.keras.keras_object import in_each_keras, in_keras
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.op_layers import repeated
from placelint.libraries.keras.optimizers import BaseOptimizer
from placelint.libraries.keras.settings import KerasSettings
from placelint.libraries.keras.symbolic import (
    LayerCall,
    calls_between,
    is_symbolic,
    layers_given,
    mark_input,
    nodes_in,
)
from placelint.libraries.keras.training import Trainer
from placelint.libraries.keras.weights import trace_and_discard
from placelint.source import HOLE
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, emit, opaque
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import WriteWatchers

_SHAPE_OPTIONS = ("input_shape", "batch_input_shape", "input_dim")
_ENDS = ("input", "inputs", "output", "outputs")
_RecipeOf: TypeAlias = Callable[[Layer], Callable[[], Value] | None]  # How each layer of a model is copied.


def _own_recipe(layer: Layer) -> Callable[[], Value] | None:
    return layer.recipe_()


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


class SavedModels:
    """The models that this run has saved, each as the means to restore it, compiled or not."""

    def __init__(self) -> None:
        self._by_place: list[tuple[Value, Callable[[bool], Value] | None]] = []

    def add(self, place: Value, restore: Callable[[bool], Value] | None) -> None:
        self._by_place.append((place, restore))

    def find(self, place: Value) -> Callable[[bool], Value] | None:
        """What was last saved under that path, or as that text."""
        is_known = isinstance(place, str) and HOLE not in place
        for saved, restore in reversed(self._by_place):
            if saved is place or (is_known and isinstance(saved, str) and saved == place):
                return restore
        return None


class _Network(Trainer):
    """What every kind of model shares: it can be saved, and made from a configuration."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        if self.generation_.models_start_runtime and runtime().graph.is_eager:
            runtime().startup.start()

    def save(self, filepath: Value = None, *_: Value, **__: Value) -> None:
        make, was_built = self.recipe_(), self.built is True
        optimizer, loss = self.optimizer_, self.loss_
        keeps_xla = isinstance(filepath, str) and filepath.endswith(".keras") and self.uses_xla_ is not None
        settings = {"jit_compile": self.uses_xla_} if keeps_xla else {}

        def restore(compiles: bool) -> Value:
            assert make is not None
            model = make()
            if was_built and isinstance(model, _Sequential):
                model.build()
            if compiles and isinstance(optimizer, BaseOptimizer):
                copied = Unknown("an optimizer")
                if not optimizer.overrides_("__init__"):
                    copied = apply(type(optimizer), *optimizer.given_)
                call(get_attribute(model, "compile"), optimizer=copied, loss=loss, **settings)
            return model

        runtime().state(SavedModels).add(filepath, None if make is None else restore)

    def to_json(self, **_: Value) -> Unknown:
        text, make = Unknown("a model's configuration"), self.recipe_()
        runtime().state(SavedModels).add(text, None if make is None else lambda _: make())
        return text

    to_yaml = get_config = to_json

    @classmethod
    def from_config(cls, config: Value, *arguments: Value, **keywords: Value) -> Value:
        if is_user_class(cls):
            return super().from_config(config, *arguments, **keywords)
        is_untouched = isinstance(config, Unknown) and not config.derived
        restore = runtime().state(SavedModels).find(config) if is_untouched else None
        if restore is not None:
            return restore(False)
        return unseen_model(generation_of(*cls.origin_), "comes from a configuration")


def unseen_model(generation: Generation, source: str, *, is_built: bool = False) -> Value:
    """A model whose layers are out of sight. All its weights are placed alike, so one stands for them."""
    current().lose_sight(
        f"A model {source}, so its variables were checked but its layers were not.",
        "Check the program that builds that model on the same hardware.",
    )
    model = api(f"{generation.package}.Model")(name=HOLE)
    model.is_open_ = model.has_unseen_weights_ = model.built = True
    # A configuration makes no weight if it lacks the shape of the input.
    if is_built or current().decide(Unknown("whether the model knows the shape of its input"), True):
        body = model.body_ = api(f"{generation.package}.layers.Layer")(name=HOLE)
        body.built = True
        body.weight_("weights", shape=Unknown(Shape()))
    return model


@in_keras("Model", subclasses=True)
class _Model(_Network):
    """`keras.Model`: the user's subclass, or a functional model, which repeats the calls that defined it."""

    calls_: Sequence[LayerCall] | None = None  # A functional model's.
    ends_: tuple[Value, Value] = (None, None)  # Its inputs and its outputs.
    is_open_ = False  # Code that was not followed may have added layers between the ends.
    is_being_called_ = False
    body_: Layer | None = None  # Stands for all the layers of a model that was loaded.
    borrowed_: Sequence[Layer] = ()  # Ready-made networks, of which it is presumed to hold a part.
    symbolic_losses_: Sequence[Value] = ()  # What `add_loss` was given outside any call.

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(
            **{name: value for name, value in keywords.items() if name not in ("inputs", "outputs")}
        )
        ends = [*arguments, *(keywords[name] for name in ("inputs", "outputs") if name in keywords)]
        if len(ends) >= 2:
            self.ends_, self.built = (ends[0], ends[1]), True
            self.calls_, self.is_open_ = calls_between(*self.ends_)
            if self.is_open_:
                self.borrow_()
            if not self.overrides_("__init__") and "name" not in keywords:
                self.name_ = self.generation_.functional_name or self.name_

    def borrow_(self) -> None:
        """A model that starts at a ready-made network's input is likely to end past some of its weights."""
        called = [made.layer for made in self.calls_ or ()]
        others = [
            each for each in layers_given(self.ends_[0]) if each.has_unseen_weights_ and each not in called
        ]
        if others and current().presume(current().site(), "`{}` holds weights of the model that it extends"):
            self.borrowed_ = others

    def add_loss(self, /, *arguments: Value, **keywords: Value) -> None:
        super().add_loss(*arguments, **keywords)
        self.symbolic_losses_ = [*self.symbolic_losses_, *filter(is_symbolic, leaves(arguments[:1]))]

    def parts_(self) -> Iterable[Value]:
        called = [*(made.layer for made in self.calls_ or ()), *self.borrowed_]
        return [*called, *filter(None, [self.body_]), *([more()] if self.is_open_ else []), *super().parts_()]

    @property
    def layers(self) -> Value:
        if self.body_ is not None:
            self.body_.trainable = Unknown("whether a layer is trainable")
            return Unknown("a model's layers", (self,))
        if self.calls_ is None:
            return self.sublayers_()
        if self.is_chain_(self.calls_):
            first = api(f"{self.generation_.package}.layers.InputLayer")(name=HOLE)
            return [first, *(made.layer for made in self.calls_)]
        runtime().state(WriteWatchers)[id(self)] = self.allow_for_write_
        return Unknown("a model's layers", (self,))

    def allow_for_write_(self, name: str | None) -> None:
        """Once its layers are out as unknowns, a write to any unknown may freeze one of them."""
        if name is None or "trainable" in name:
            for made in self.calls_ or ():
                made.layer.trainable = Unknown("whether a layer is trainable")

    def _escape_(self) -> None:
        super()._escape_()
        machine = current()
        are_layers_out = id(self) in runtime().state(WriteWatchers)
        if are_layers_out and not machine.presume(machine.site(), "`{}` freezes no layer"):
            self.allow_for_write_(None)

    def recipe_(self) -> Callable[[], Value] | None:
        return self.recipe_with_(_own_recipe)

    def recipe_with_(self, recipe_of: _RecipeOf) -> Callable[[], Value] | None:
        calls, (inputs, outputs) = self.calls_, self.ends_
        if calls is None or self.is_open_ or is_user_class(type(self)):
            return None
        recipes = {id(made.layer): recipe_of(made.layer) for made in calls}
        makers = {key: make for key, make in recipes.items() if make is not None}
        if len(makers) < len(recipes):
            return None

        def make() -> Value:
            copies = {key: each() for key, each in makers.items()}
            fresh = map_leaves(lambda leaf: _input(self.generation_, dtype_of(leaf)), inputs)
            known: dict[Node, Value] = {}
            _match(inputs, fresh, known)
            for made in calls:
                arguments, keywords = _replayed([list(made.arguments), dict(made.keywords)], known)
                _match(made.outputs, apply(copies[id(made.layer)], arguments, keywords), known)
            return type(self)(fresh, _replayed(outputs, known))

        return make

    def outputs_(self) -> Value:
        return super().outputs_() if self.calls_ is None else self.ends_[1]

    def is_chain_(self, calls: Sequence[LayerCall]) -> bool:
        """Whether each layer feeds the next, with no op on the way. That fixes the order of `layers`."""
        given = [self.ends_[0], *(made.outputs for made in calls)]
        taken = [*(made.arguments for made in calls), self.ends_[1]]
        made_here = set(nodes_in(given))
        return (
            not self.is_open_
            and len({id(made.layer) for made in calls if not made.layer.has_unseen_weights_}) == len(calls)
            and all(
                len(nodes_in(a)) == 1 and set(nodes_in(a)) <= set(nodes_in(b)) <= made_here
                for a, b in zip(given, taken, strict=True)
            )
        )

    def get_layer(self, name: Value = None, index: Value = None) -> Value:
        named = (layer for layer in self.sublayers_() if layer is not MORE and layer.name_ == name)
        return next(named, Unknown("a layer", (self,))) if isinstance(name, str) else _at(self.layers, index)

    def __getattr__(self, name: str) -> Value:
        if self.calls_ is None or name not in _ENDS:
            return super().__getattr__(name)
        return _end(name, self.ends_)

    def build(self, input_shape: Value = None, *_: Value, **__: Value) -> None:
        if (
            self.generation_.model_build_runs_call
            and not self.built
            and not self.is_being_called_
            and self.overrides_("call")
        ):
            given = {"training": False} if "training" in parameter_names(self.call) else {}
            trace_and_discard(lambda: call(self.call, Unknown("a batch"), **given), defers_weights=False)
        self.built = True

    def build_for_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        with replacing(self, is_being_called_=True):
            super().build_for_(arguments, keywords)

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        if self.calls_ is None:
            weights = self.body_.made_ if self.body_ else ()
            return Unknown("a model's outputs", (stand_in_op("Model", inputs, weights, certain=False),))
        known: dict[Node, Value] = {}
        _match(self.ends_[0], inputs, known)
        for made in self.calls_:
            arguments, keywords = _replayed([list(made.arguments), dict(made.keywords)], known)
            _match(made.outputs, apply(made.layer, arguments, keywords), known)
        outputs = _replayed(self.ends_[1], known)
        self.latest_losses_ = _replayed(list(self.symbolic_losses_), known)
        return (
            map_leaves(lambda leaf: opaque(leaf, dtype=dtype_of(leaf)), outputs) if self.is_open_ else outputs
        )


def _end(name: str, ends: tuple[Value, Value]) -> Value:
    end = ends[name.startswith("output")]
    return leaves(end) if name.endswith("s") else end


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
        return repeated(leaf, known) if is_symbolic(leaf) else leaf

    return map_leaves(replay, structure)


@in_keras("Sequential", subclasses=True)
class _Sequential(_Network):
    """`keras.Sequential`. Once it knows the shape of its input, it builds each layer as that is added."""

    stack_: list[Value] = ()  # type: ignore[assignment]
    tip_: Value = None  # The symbolic output, once the input's shape is known.
    root_: Value = None  # The symbolic input that leads to it.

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
            self.root_ = self.tip_ = (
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
        self.root_ = None
        self.tip_ = None if self.tip_ is None else _input(self.generation_, Unknown(ElementType()))
        return self.stack_.pop() if self.stack_ else Unknown("a layer")

    def recipe_(self) -> Callable[[], Value] | None:
        return self.recipe_with_(_own_recipe)

    def recipe_with_(self, recipe_of: _RecipeOf) -> Callable[[], Value] | None:
        recipes = [recipe_of(layer) if isinstance(layer, Layer) else None for layer in self.stack_]
        makers = [make for make in recipes if make is not None]
        if len(makers) < len(recipes) or self.may_be_built_ or is_user_class(type(self)):
            return None
        is_shaped = self.tip_ is not None

        def make() -> Value:
            first = [_input(self.generation_, Unknown(ElementType()))] if is_shaped else []
            return type(self)([*first, *(each() for each in makers)])

        return make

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
            self.root_ = self.tip_ = _input(self.generation_)

    def extend_(self, layer: Value) -> None:
        with self.building_():
            outputs = call(layer, self.tip_)
        if not is_symbolic(outputs):
            self.root_, outputs = None, _input(self.generation_, Unknown(ElementType()))
        self.tip_, self.built = outputs, True

    def __getattr__(self, name: str) -> Value:
        if name not in _ENDS:
            return super().__getattr__(name)
        if self.root_ is None:
            raise AttributeError(name)
        return _end(name, (self.root_, self.tip_))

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

"""`fit`, `evaluate` and `predict`: their steps, the functions that run those, and the loops around them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TypeAlias

from placelint.interpreter.modelling import (
    MORE,
    Model,
    TensorValue,
    Unknown,
    Value,
    call,
    current,
    get_attribute,
)
from placelint.libraries.keras.backend import get_session
from placelint.libraries.keras.callbacks import CallbackList, logs
from placelint.libraries.keras.compiling import Compilable, by_name, setting
from placelint.libraries.keras.distribution import check_lone_optimizer
from placelint.libraries.keras.keras_object import KerasObject
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.losses import Loss, some_loss
from placelint.libraries.keras.metrics import Metric
from placelint.libraries.keras.optimizer_v2 import OptimizerV2
from placelint.libraries.keras.optimizers import BaseOptimizer, KerasOptimizer, is_set
from placelint.libraries.keras.settings import KerasSettings, is_on_another_backend
from placelint.libraries.keras.weights import trace_and_discard
from placelint.libraries.numpy import Array
from placelint.tensorflow.api.data.datasets import Dataset
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.api.gradients import backpropagate
from placelint.tensorflow.api.module import distinct
from placelint.tensorflow.api.train.checkpoints import Restorable
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.namespace import LibraryFunction
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.scopes import named, under_unknown_scope
from placelint.tensorflow.runtime.state import api, internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.tracing import TracedFunction
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.unseen_code import note_use
from placelint.trace import XlaChoice

_Step: TypeAlias = Callable[[Value], object]
_FIT = (
    *("batch_size", "epochs", "verbose", "callbacks", "validation_split", "validation_data", "shuffle"),
    *("class_weight", "sample_weight", "initial_epoch", "steps_per_epoch", "validation_steps"),
)
_FIT_GENERATOR = ("steps_per_epoch", "epochs", "verbose", "callbacks", "validation_data", "validation_steps")
_EVALUATE = ("batch_size", "verbose", "sample_weight", "steps", "callbacks")
_PREDICT = ("batch_size", "verbose", "steps", "callbacks")
_FROM_GENERATOR = ("steps", "callbacks")
_HDF5_SUFFIXES = (".h5", ".hdf5", ".keras")
_EPOCHS_FOLLOWED = 3  # One more pass, with an unknown number, is made for all the rest.


def _batch(data: Value) -> Value:
    """The tensors that a step gets for some data."""
    if isinstance(data, dict):
        return {key: _batch(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        is_several = all(isinstance(each, Operand | Array | Unknown) for each in data)
        return [each if each is MORE else _batch(each) for each in data] if is_several else opaque()
    if isinstance(data, Array | Operand):
        dtype = dtype_name(data.dtype_name) if isinstance(data, Array) else dtype_of(data)
        return opaque(dtype="float32" if dtype == "float64" and isinstance(data, Array) else dtype)
    if isinstance(data, Dataset) and any(map(_is_text, leaves(data.element_))):
        return map_leaves(
            lambda leaf: opaque(dtype="string") if _is_text(leaf) else Unknown("a batch"), data.element_
        )
    return Unknown("a batch")


def _is_text(leaf: Value) -> bool:
    """Of a dataset's dtypes only this one matters to a step, because XLA takes no string."""
    return isinstance(leaf, Tensor) and leaf.dtype_ == "string"


def _as_argument(leaf: Value) -> Value:
    """Whatever a batch holds enters a traced step as tensors, so nothing made from it is a constant."""
    if not isinstance(leaf, Unknown) or leaf is MORE or not runtime().graph.is_function:
        return leaf
    marker = opaque()
    marker.node_.attrs["varies"] = True
    return Unknown(leaf.origin, (*leaf.sources, marker))


def unpacked(data: Value) -> tuple[Value, Value]:
    if isinstance(data, Unknown):
        return data[0], data[1]
    return (data[0], data[1] if len(data) > 1 else None) if isinstance(data, tuple) and data else (data, None)


def _inputs_and_targets(validation_data: Value) -> tuple[Value, Value]:
    is_pair = isinstance(validation_data, list | tuple) and len(validation_data) > 1
    return (validation_data[0], validation_data[1]) if is_pair else (validation_data, None)


def _no_step(*_data: Value) -> None:
    pass


def _epochs(first: Value, end: Value) -> range | None:
    """None if the count is unknown. As with any loop over data, there is then taken to be at least one."""
    if type(end) is int and (type(first) is int or end <= 0):
        return range(first, end) if type(first) is int else range(0)
    return None


def _validates(options: Mapping[str, Value], epochs: range | None) -> bool:
    """Whether `fit` evaluates the model after any of those epochs."""
    split, every = options.get("validation_split"), options.get("validation_freq", 1)
    if options.get("validation_data") is None and not (isinstance(split, Unknown) or is_set(split)):
        return False
    if epochs is not None and type(every) is int and every > 0:
        return epochs.stop // every > epochs.start // every
    if epochs is not None and isinstance(every, list | tuple) and all(type(each) is int for each in every):
        return any(each - 1 in epochs for each in every)
    return True


def _function_attribute(stage: str) -> property:
    """`train_function` and its kin. Assigning None makes Keras make the function again."""

    def get(self: Trainer) -> Unknown | None:
        return Unknown("a step function", (self,)) if stage in self.functions_ else None

    def assign(self: Trainer, function: Value) -> None:
        self.functions_ = {name: each for name, each in self.functions_.items() if name != stage}
        if function is not None:
            self.functions_ = {**self.functions_, stage: lambda _: call(function, Unknown("an iterator"))}

    return property(get, assign)


def _function_maker(stage: str) -> Callable[..., Unknown]:
    """`make_train_function` and its kin."""

    def make(self: Trainer, force: Value = False) -> Unknown:
        if runtime().outermost.is_eager and (stage not in self.functions_ or force):
            self.functions_ = {**self.functions_, stage: self.function_for_(stage)}
        return Unknown("a step function", (self,))

    return make


class _CompiledMetrics(Model):
    """`Model.compiled_metrics`, through which a custom step updates the metrics given to `compile`."""

    def __init__(self, model: Trainer) -> None:
        self.model_ = model

    def update_state(self, y_true: Value, y_pred: Value, sample_weight: Value = None) -> None:
        for metric in self.model_.make_metrics_():
            takes_weight = "sample_weight" in parameter_names(metric.update_state)
            call(metric.update_state, y_true, y_pred, **{"sample_weight": None} if takes_weight else {})


class Trainer(Compilable, Restorable):
    """The part of `keras.Model` that runs steps. Every batch asks for the same devices, so one is run."""

    stops_: Value = False

    stop_training = setting("stops_")
    train_function, make_train_function = _function_attribute("train"), _function_maker("train")
    test_function, make_test_function = _function_attribute("test"), _function_maker("test")
    predict_function, make_predict_function = _function_attribute("predict"), _function_maker("predict")

    # One step

    @property
    def metrics(self) -> list[Metric]:
        if self.generation_.lists_metrics_before_use and runtime().graph.is_function:
            self.make_metrics_()
        layers = [layer for layer in self.flattened_() if layer is not MORE]
        own = [part for layer in layers for part in layer.parts_() if isinstance(part, Metric)]
        return distinct([*filter(None, [self.tracker_]), *own, *(self.made_metrics_ or ())])

    def reset_metrics(self) -> None:
        pass

    def compute_loss(
        self, x: Value = None, y: Value = None, y_pred: Value = None, *_: Value, **__: Value
    ) -> Tensor:
        given, outputs = leaves(self.loss_), leaves(y_pred)
        losses = [each for each in given if callable(each) and not isinstance(each, Unknown)]
        for loss in losses:
            if isinstance(loss, Loss):
                loss._allow_sum_over_batch_size = True
        if len(given) == len(losses) == 1 and isinstance(y_pred, Operand):
            return stand_in_op("Loss", call(losses[0], y, y_pred), self.losses, certain=False)
        # Keras pairs losses with outputs by name or by position, so each may get any of them.
        terms = [call(each, Unknown("a batch"), opaque(outputs)) for each in losses]
        return some_loss(y, [y_pred, *terms, *self.losses])

    def compiled_loss(self, y: Value, y_pred: Value, *_: Value, **__: Value) -> Tensor:
        return Trainer.compute_loss(self, None, y, y_pred)

    @cached_property
    def compiled_metrics(self) -> _CompiledMetrics:
        return _CompiledMetrics(self)

    def compute_metrics(self, x: Value, y: Value, y_pred: Value, sample_weight: Value = None) -> Value:
        self.compiled_metrics.update_state(y, y_pred)
        return self.get_metrics_result()

    def make_metrics_(self) -> list[Metric]:
        if self.made_metrics_ is None:
            self.made_metrics_ = [
                self.metric_for_(each)
                for each in self.wanted_metrics_
                if each is not None and not isinstance(each, Unknown)
            ]
        return self.made_metrics_

    def metric_for_(self, wanted: Value) -> Metric:
        if isinstance(wanted, Metric):
            return wanted
        made: Metric = api(f"{self.generation_.package}.metrics.Mean")()
        if callable(wanted) and not isinstance(wanted, type | Unknown | KerasObject | LibraryFunction):
            made.options_ = {**made.options_, "fn": wanted}
        return made

    def get_metrics_result(self) -> Unknown:
        for metric in self.metrics:
            call(metric.result)
        return Unknown(TensorValue())

    def forward_(self, data: Value, *, training: bool) -> tuple[Value, Value, Value, Value]:
        x, y = unpacked(data)
        y_pred = call(self, x, training=training)
        loss = call(self.compute_loss, x=x, y=y, y_pred=y_pred, sample_weight=None)
        if self.tracker_ is not None:
            self.tracker_.update_state(loss)
        return x, y, y_pred, loss

    def train_step(self, data: Value) -> Value:
        x, y, y_pred, loss = self.forward_(data, training=True)
        weights = [weight for weight in self.trainable_weights if weight is not MORE]
        if weights and isinstance(self.optimizer_, BaseOptimizer):
            call(
                self.optimizer_.apply_gradients, list(zip(backpropagate(loss, weights), weights, strict=True))
            )
            is_unpruned = self.jit_compile is True and runtime().behaviour.xla_gets_unused_ops
            if is_unpruned and not self.generation_.wraps_variables:
                self.add_unused_gradients_(loss)
        return call(self.compute_metrics, x, y, y_pred, sample_weight=None)

    def add_unused_gradients_(self, loss: Value) -> None:
        """The tape goes on to weights that were frozen after they were made. Which those are is not kept."""
        frozen = [each for each in self.non_trainable_weights if each is not MORE and each.trainable is True]
        nodes = runtime().graph.nodes
        first = len(nodes)
        if frozen:
            backpropagate(loss, frozen)
        for node in nodes[first:]:
            node.is_certain = False

    def test_step(self, data: Value) -> Value:
        x, y, y_pred, _ = self.forward_(data, training=False)
        return call(self.compute_metrics, x, y, y_pred, sample_weight=None)

    def predict_step(self, data: Value) -> Value:
        return call(self, unpacked(data)[0], training=False)

    # Running a step

    def prepare_(self, stage: str, x: Value, y: Value = None) -> Callable[[], object]:
        """Does what Keras does before it calls any callback, and returns the means to run one step."""
        state = runtime()
        if is_on_another_backend(self.generation_):
            return _no_step
        if stage == "train":
            note_use(self.optimizer_, "optimizer")
            note_use(self.loss_, "loss")
        data = _batch(x) if y is None else (_batch(x), _batch(y))
        if self.overrides_(f"make_{stage}_function"):
            self._escape_()
            return _no_step
        if not state.outermost.is_eager:
            return partial(self.run_in_session_, stage, data)
        if state.state(KerasSettings).deferral is not None:
            return _no_step
        is_plain_training = stage == "train" and self.strategy_ is None and not self.overrides_("train_step")
        if is_plain_training and isinstance(self.optimizer_, OptimizerV2):
            check_lone_optimizer(self.optimizer_.strategy_, self.trainable_weights)
        if self.generation_.builds_in_strategy and self.strategy_ is not None:
            self.build_in_strategy_(stage, data)
        if stage not in self.functions_:
            self.functions_ = {**self.functions_, stage: self.function_for_(stage)}
        return partial(self.functions_[stage], data)

    def run_in_session_(self, stage: str, data: Value) -> None:
        if not self.built:
            with under_unknown_scope():
                call(self, unpacked(data)[0])
        if stage != "predict":
            may_have_made_variables()
        if self.strategy_ is not None or not self.generation_.trains_in_session:
            return
        if stage == "train" and stage not in self.functions_ and isinstance(self.optimizer_, OptimizerV2):
            self.functions_ = {stage: _no_step}  # The updates are added to the graph only once.
            weights = [weight for weight in self.trainable_weights if weight is not MORE]
            with named("training"):
                call(self.optimizer_.get_updates, some_loss(None, [self.outputs_(), self.losses]), weights)
        call(get_attribute(get_session(), "run"), self.outputs_())

    def outputs_(self) -> Value:
        """The tensors that it made when it was built in a graph."""
        return Unknown("a model's outputs")

    def build_in_strategy_(self, stage: str, data: Value) -> None:
        with self.distribute_strategy.entered_():
            if not self.built:
                trace_and_discard(lambda: call(self, unpacked(data)[0], training=False), defers_weights=True)
            optimizer = self.optimizer_
            if stage != "predict" and isinstance(optimizer, KerasOptimizer) and optimizer.built is not True:
                call(optimizer.build, self.trainable_weights)

    def function_for_(self, stage: str) -> _Step:
        name = f"{stage}_step"

        def step(data: Value) -> Value:
            return call(getattr(self, name), map_leaves(_as_argument, data))

        def on_replicas(function: _Step) -> _Step:
            if function is step and self.generation_.passes_step_to_run:
                return lambda data: self.distribute_strategy.run(
                    getattr(self, name), (map_leaves(_as_argument, data),)
                )
            return lambda data: self.distribute_strategy.run(function, (data,))

        def traced(function: _Step, compiled: XlaChoice | None = None) -> TracedFunction:
            made = TracedFunction(function, compiled=compiled)
            made.name_ = name
            return made

        if self.run_eagerly_:
            return on_replicas(step)
        if not self.jit_compile:
            return traced(on_replicas(step))
        if (
            self.generation_.xla_surrounds_strategy_run
            and stage != "predict"
            and self.steps_per_execution_ == 1
        ):
            return traced(on_replicas(step), self.compiled_at_)
        return traced(on_replicas(traced(step, self.compiled_at_)))

    # The loops

    def prepare_loop_(self, stage: str, x: Value, y: Value = None) -> Callable[[], object]:
        """Keras batches arrays with a dataset, which it makes under the caller's scopes."""
        has_arrays = any(isinstance(each, Array | Operand) for each in leaves(x))
        if runtime().graph.is_eager and has_arrays and not is_on_another_backend(self.generation_):
            with internal():
                api("data.Dataset").range(1)
        return self.prepare_(stage, x, y)

    def callbacks_for_(self, options: Mapping[str, Value]) -> CallbackList:
        callbacks, strategy = CallbackList(options.get("callbacks"), model=self), self.strategy_
        is_scoped = self.generation_.calls_back_in_strategy and runtime().graph.is_eager and context() is None
        if is_scoped and strategy is not None and strategy.is_seen_:
            callbacks.scope_ = strategy.entered_
        return callbacks

    def run_batches_(
        self, stage: str, step: Callable[[], object], count: Value, callbacks: CallbackList
    ) -> None:
        if type(count) is int and count == 0 and not self.generation_.zero_steps_means_all:
            return
        batch = Unknown("the number of a batch")
        callbacks.notify_(f"on_{stage}_batch_begin", batch, logs(), repeats=True)
        step()
        callbacks.notify_(f"on_{stage}_batch_end", batch, logs(), repeats=True)

    def run_pass_(
        self,
        stage: str,
        step: Callable[[], object],
        count: Value,
        callbacks: CallbackList,
        *,
        repeats: bool = False,
    ) -> Unknown:
        """One pass over the data, as `evaluate` and `predict` make."""
        callbacks.notify_(f"on_{stage}_begin", logs(), repeats=repeats)
        self.run_batches_(stage, step, count, callbacks)
        callbacks.notify_(f"on_{stage}_end", logs(), repeats=repeats)
        return Unknown(TensorValue())

    def run_epochs_(self, x: Value, y: Value, options: Mapping[str, Value]) -> Unknown:
        step = self.prepare_loop_("train", x, y)
        callbacks = self.callbacks_for_(options)

        def run(epochs: range | None) -> None:
            """Makes one pass in place of all those epochs."""
            repeats = epochs is None or bool(epochs[1:])
            number = Unknown("the number of an epoch") if epochs is None or repeats else epochs.start
            callbacks.notify_("on_epoch_begin", number, logs(), repeats=repeats)
            self.run_batches_("train", step, options.get("steps_per_epoch"), callbacks)
            if _validates(options, epochs):
                count = options.get("validation_steps")
                held_out = options.get("validation_data")
                data = (x, y) if held_out is None else _inputs_and_targets(held_out)
                self.run_pass_("test", self.prepare_("test", *data), count, callbacks, repeats=repeats)
            callbacks.notify_("on_epoch_end", number, logs(), repeats=repeats)

        self.stops_ = False
        callbacks.notify_("on_train_begin", logs())
        epochs = _epochs(options.get("initial_epoch", 0), options.get("epochs", 1))
        if epochs is None:
            run(None)
        else:
            singly = _EPOCHS_FOLLOWED if callbacks.runs_users_code_() else 0
            parts = [*(epochs[start : start + 1] for start in range(singly)), epochs[singly:]]
            for position, part in enumerate(filter(None, parts)):
                if position and self.has_stopped_():
                    break
                run(part)
        callbacks.notify_("on_train_end", logs())
        return Unknown(TensorValue())

    def has_stopped_(self) -> bool:
        return current().decide(self.stops_, False) if isinstance(self.stops_, Unknown) else bool(self.stops_)

    def fit(self, x: Value = None, y: Value = None, *arguments: Value, **keywords: Value) -> Unknown:
        return self.run_epochs_(x, y, by_name(_FIT, arguments, keywords))

    def fit_generator(self, generator: Value, *arguments: Value, **keywords: Value) -> Unknown:
        return self.run_epochs_(Unknown("a batch"), None, by_name(_FIT_GENERATOR, arguments, keywords))

    def evaluate(self, x: Value = None, y: Value = None, *arguments: Value, **keywords: Value) -> Unknown:
        options, step = by_name(_EVALUATE, arguments, keywords), self.prepare_loop_("test", x, y)
        return self.run_pass_("test", step, options.get("steps"), self.callbacks_for_(options))

    def predict(self, x: Value = None, *arguments: Value, **keywords: Value) -> Unknown:
        options, step = by_name(_PREDICT, arguments, keywords), self.prepare_loop_("predict", x)
        return self.run_pass_("predict", step, options.get("steps"), self.callbacks_for_(options))

    def evaluate_generator(self, generator: Value, *arguments: Value, **keywords: Value) -> Unknown:
        return Trainer.evaluate(self, Unknown("a batch"), **by_name(_FROM_GENERATOR, arguments, keywords))

    def predict_generator(self, generator: Value, *arguments: Value, **keywords: Value) -> Unknown:
        return Trainer.predict(self, Unknown("a batch"), **by_name(_FROM_GENERATOR, arguments, keywords))

    def predict_classes(self, x: Value, *_: Value, **__: Value) -> Unknown:
        """A `Sequential` had it, and `predict_proba`, until TensorFlow 2.6."""
        return Trainer.predict(self, x)

    predict_proba = predict_classes

    def train_on_batch(self, x: Value, y: Value = None, *_: Value, **__: Value) -> Unknown:
        self.prepare_("train", x, y)()
        return Unknown(TensorValue())

    def test_on_batch(self, x: Value, y: Value = None, *_: Value, **__: Value) -> Unknown:
        self.prepare_("test", x, y)()
        return Unknown(TensorValue())

    def predict_on_batch(self, x: Value) -> Unknown:
        self.prepare_("predict", x)()
        return Unknown(TensorValue())

    def summary(self, *_: Value, **__: Value) -> None:
        pass

    save = save_weights = summary

    def load_weights(self, filepath: Value = None, *_: Value, **__: Value) -> None:
        is_hdf5 = isinstance(filepath, str) and filepath.endswith(_HDF5_SUFFIXES)
        if not is_hdf5:
            self.restore_((), "`load_weights`")

    def restore_(self, _variables: Iterable[Value], user: str) -> None:
        """A model's checkpoint holds its optimizer too."""
        if isinstance(self.optimizer_, OptimizerV2):
            self.optimizer_.restore_(self.trainable_weights, user)

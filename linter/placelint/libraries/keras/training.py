"""`keras.Model`: compiling, and the functions that `fit`, `evaluate` and `predict` run."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import MORE, Function, Unknown, Value, call, current
from placelint.libraries.keras.backend import get_session
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.losses import some_loss
from placelint.libraries.keras.metrics import Metric
from placelint.libraries.keras.optimizer_v2 import OptimizerV2
from placelint.libraries.keras.optimizers import BaseOptimizer, Optimizer, sees_gpu
from placelint.libraries.keras.weights import KerasSettings, trace_and_discard
from placelint.libraries.numpy import Array
from placelint.source import Site
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.api.distribute.extended import require_made_by
from placelint.tensorflow.api.distribute.strategies import Strategy, current_strategy
from placelint.tensorflow.api.gradients import backpropagate
from placelint.tensorflow.api.module import distinct
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.scopes import named, under_unknown_scope
from placelint.tensorflow.runtime.state import api, internal, runtime
from placelint.tensorflow.runtime.tensors import Operand
from placelint.tensorflow.runtime.tracing import TracedFunction
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables

_OPTIMIZERS = ("SGD", "Adam", "AdamW", "Adamax", "Nadam", "RMSprop", "Adagrad", "Adadelta", "Ftrl", "Lion")
_RESULTS = "a tensor's value"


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
    return Unknown("a batch")


def unpacked(data: Value) -> tuple[Value, Value]:
    if isinstance(data, Unknown):
        return data[0], data[1]
    return (data[0], data[1] if len(data) > 1 else None) if isinstance(data, tuple) else (data, None)


class Trainer(Layer):
    optimizer_: Value = None
    loss_: Value = None
    wanted_metrics_: Value = ()
    made_metrics_: list[Value] | None = None
    tracker_: Value = None
    strategy_: Strategy | None = None
    compiles_: Value = None  # None until `compile` or the first step settles it.
    compiled_at_: tuple[Site, bool] | None = None
    steps_: dict[str, Value] = {}  # noqa: RUF012
    steps_per_execution_: Value = 1
    run_eagerly: Value = False

    def set_up_(self) -> None:
        strategy = current_strategy()
        self.strategy_ = None if strategy.is_default_ else strategy
        self.compiled_at_ = (current().site(), True)

    @property
    def distribute_strategy(self) -> Strategy:
        return self.strategy_ or current_strategy()

    @property
    def optimizer(self) -> Value:
        return self.optimizer_

    @optimizer.setter
    def optimizer(self, optimizer: Value) -> None:
        self.optimizer_ = optimizer

    @property
    def package_(self) -> str:
        return "keras" if self.is_keras_3_ else "compat.v1.keras" if runtime().is_v1 else "tf_keras"

    # Compiling

    def compile(
        self,
        optimizer: Value = "rmsprop",
        loss: Value = None,
        *arguments: Value,
        metrics: Value = None,
        run_eagerly: Value = False,
        steps_per_execution: Value = 1,
        jit_compile: Value = "auto",
        **_: Value,
    ) -> None:
        position = 1 if self.is_keras_3_ else 0
        metrics = arguments[position] if len(arguments) > position else metrics
        strategy = current_strategy()
        if not self.is_keras_3_ and self.built is True:
            for weight in self.weights:
                require_made_by(strategy, weight, "`compile`")
        with nullcontext() if self.is_keras_3_ or context() else self.distribute_strategy.entered_():
            self.optimizer_ = self.optimizer_from_(optimizer)
            if runtime().outermost.is_eager:
                self.tracker_ = api(f"{self.package_}.metrics.Mean")(name="loss")
        self.loss_, self.wanted_metrics_, self.made_metrics_ = loss, leaves(metrics), None
        self.run_eagerly = run_eagerly or False if not isinstance(run_eagerly, Unknown) else run_eagerly
        self.steps_per_execution_, self.steps_ = steps_per_execution, {}
        self.jit_compile = Unknown("jit_compile") if len(arguments) > 3 else jit_compile

    def optimizer_from_(self, given: Value) -> Value:
        if not isinstance(given, str):
            return given
        name = next((name for name in _OPTIMIZERS if name.lower() == given.lower()), None)
        is_fused = self.package_ == "tf_keras" and not runtime().outermost.is_eager
        module = f"{self.package_}.optimizers{'.legacy' if is_fused else ''}"
        return Unknown("an optimizer") if name is None else call(api(f"{module}.{name}"))

    @property
    def jit_compile(self) -> Value:
        if self.compiles_ is None:
            is_set_unseen = self.may_be_built_ and self.is_keras_3_
            self.compiles_ = Unknown("jit_compile") if is_set_unseen else self.resolve_("auto")
        return self.compiles_

    @jit_compile.setter
    def jit_compile(self, wanted: Value) -> None:
        self.compiled_at_ = (current().site(), isinstance(wanted, str))
        self.compiles_ = self.resolve_(wanted)

    def resolve_(self, wanted: Value) -> Value:
        """Whether XLA compiles the steps. An Unknown is decided only when a step runs."""
        state, strategy = runtime(), self.distribute_strategy
        if wanted is None or wanted is False or self.run_eagerly is True or not strategy.is_seen_:
            return False
        if not self.is_keras_3_:
            return not isinstance(wanted, str) and wanted
        if state.switches.keras_backend != "tensorflow" or state.switches.read_determinism():
            return False
        if strategy.num_replicas_in_sync > 1 or (isinstance(wanted, str) and not strategy.is_default_):
            return False
        hidden = Unknown("whether XLA can compile every layer")
        needs = [hidden if layer is MORE else layer.supports_jit for layer in self.flattened_()]
        needs.append(sees_gpu() if isinstance(wanted, str) else wanted)
        return all(need is not False for need in needs) and next((n for n in needs if n is not True), True)

    # Steps

    @property
    def metrics(self) -> list[Value]:
        layers = [layer for layer in self.flattened_() if layer is not MORE]
        own = [part for layer in layers for part in layer.parts_() if isinstance(part, Metric)]
        return distinct([*filter(None, [self.tracker_]), *own, *(self.made_metrics_ or ())])

    def reset_metrics(self) -> None:
        pass

    def compute_loss(
        self, x: Value = None, y: Value = None, y_pred: Value = None, *_: Value, **__: Value
    ) -> Value:
        losses = [each for each in leaves(self.loss_) if callable(each) and not isinstance(each, Unknown)]
        if len(losses) == 1 and isinstance(y_pred, Operand):
            return stand_in_op("Loss", call(losses[0], y, y_pred), self.losses, certain=False)
        return some_loss(y, [y_pred, *self.losses])

    def compiled_loss(self, y: Value, y_pred: Value, *_: Value, **__: Value) -> Value:
        return Trainer.compute_loss(self, None, y, y_pred)

    def compute_metrics(self, x: Value, y: Value, y_pred: Value, sample_weight: Value = None) -> Value:
        if self.made_metrics_ is None:
            self.made_metrics_ = [
                self.metric_for_(each)
                for each in self.wanted_metrics_
                if each is not None and not isinstance(each, Unknown)
            ]
        for metric in self.made_metrics_:
            takes_weight = "sample_weight" in parameter_names(metric.update_state)
            call(metric.update_state, y, y_pred, **{"sample_weight": None} if takes_weight else {})
        return self.get_metrics_result()

    def metric_for_(self, wanted: Value) -> Value:
        if isinstance(wanted, Metric):
            return wanted
        made = api(f"{self.package_}.metrics.Mean")()
        if isinstance(wanted, Function):
            made.options_ = {**made.options_, "fn": wanted}
        return made

    def get_metrics_result(self) -> Value:
        for metric in self.metrics:
            call(metric.result)
        return Unknown(_RESULTS)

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
        return call(self.compute_metrics, x, y, y_pred, sample_weight=None)

    def test_step(self, data: Value) -> Value:
        x, y, y_pred, _ = self.forward_(data, training=False)
        return call(self.compute_metrics, x, y, y_pred, sample_weight=None)

    def predict_step(self, data: Value) -> Value:
        return call(self, unpacked(data)[0], training=False)

    def run_step_(self, name: str, x: Value, y: Value = None) -> Value:
        data = _batch(x) if y is None else (_batch(x), _batch(y))
        state = runtime()
        if self.overrides_(f"make_{name.removesuffix('_step')}_function"):
            self._escape_()
        elif not state.outermost.is_eager:
            self.run_in_session_(name, data)
        elif runtime().state(KerasSettings).deferral is None:
            if self.is_keras_3_ and self.strategy_ is not None:
                self.build_in_strategy_(name, data)
            if name not in self.steps_:
                self.steps_ = {**self.steps_, name: self.function_for_(name)}
            self.steps_[name](data)
        return Unknown(_RESULTS)

    def run_in_session_(self, name: str, data: Value) -> None:
        if not self.built:
            with under_unknown_scope():
                call(self, unpacked(data)[0])
        if name != "predict_step":
            may_have_made_variables()
        if self.strategy_ is not None or self.is_keras_3_:
            return
        if name == "train_step" and name not in self.steps_ and isinstance(self.optimizer_, OptimizerV2):
            self.steps_ = {name: None}
            weights = [weight for weight in self.trainable_weights if weight is not MORE]
            with named("training"):
                call(self.optimizer_.get_updates, some_loss(None, [self.outputs_(), self.losses]), weights)
        call(get_session().run, [])

    def outputs_(self) -> Value:
        """The tensors that it made when it was built in a graph."""
        return Unknown("a model's outputs")

    def build_in_strategy_(self, name: str, data: Value) -> None:
        with self.distribute_strategy.entered_():
            if not self.built:
                trace_and_discard(lambda: call(self, unpacked(data)[0], training=False), defers_weights=True)
            optimizer = self.optimizer_
            if name != "predict_step" and isinstance(optimizer, Optimizer) and optimizer.built is not True:
                call(optimizer.build, self.trainable_weights)

    def function_for_(self, name: str) -> Value:
        def step(data: Value) -> None:
            call(getattr(self, name), data)

        def on_replicas(function: Value) -> Value:
            return lambda data: self.distribute_strategy.run(function, (data,))

        def traced(function: Value, compiled: tuple[Site, bool] | None = None) -> TracedFunction:
            made = TracedFunction(function, compiled=compiled)
            made.name_ = name
            return made

        if self.run_eagerly:
            return on_replicas(step)
        if not self.jit_compile:
            return traced(on_replicas(step))
        if self.is_keras_3_ and name != "predict_step" and self.steps_per_execution_ == 1:
            return traced(on_replicas(step), self.compiled_at_)
        return traced(on_replicas(traced(step, self.compiled_at_)))

    def iterate_(self, name: str, x: Value, y: Value = None) -> Value:
        """Keras batches arrays with a dataset, which it makes under the caller's scopes."""
        if runtime().graph.is_eager and any(isinstance(each, Array | Operand) for each in leaves(x)):
            with internal():
                api("data.Dataset").range(1)
        return self.run_step_(name, x, y)

    def fit(self, x: Value = None, y: Value = None, *_: Value, **keywords: Value) -> Value:
        self.iterate_("train_step", x, y)
        split = keywords.get("validation_split", 0)
        if keywords.get("validation_data") is not None or isinstance(split, Unknown) or split:
            self.run_step_("test_step", x, y)
        return Unknown(_RESULTS)

    def evaluate(self, x: Value = None, y: Value = None, *_: Value, **__: Value) -> Value:
        return self.iterate_("test_step", x, y)

    def predict(self, x: Value = None, *_: Value, **__: Value) -> Value:
        return self.iterate_("predict_step", x)

    def fit_generator(self, generator: Value, *_: Value, **__: Value) -> Value:
        return self.run_step_("train_step", Unknown("a batch"))

    def train_on_batch(self, x: Value, y: Value = None, *_: Value, **__: Value) -> Value:
        return self.run_step_("train_step", x, y)

    def test_on_batch(self, x: Value, y: Value = None, *_: Value, **__: Value) -> Value:
        return self.run_step_("test_step", x, y)

    def predict_on_batch(self, x: Value) -> Value:
        return self.run_step_("predict_step", x)

    def summary(self, *_: Value, **__: Value) -> None:
        pass

    save = save_weights = load_weights = summary

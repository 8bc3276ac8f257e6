"""`Model.compile`: a model's optimizer, loss and metrics, and whether XLA compiles its steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext

from placelint.interpreter.modelling import ANY_KEYWORDS, MORE, Parameter, Unknown, Value, call, current
from placelint.libraries.keras.distribution import require_metric_in
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.metrics import Metric
from placelint.libraries.keras.optimizer_names import optimizer_class
from placelint.libraries.keras.optimizers import sees_gpu
from placelint.libraries.keras.settings import uses_tensorflow
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.api.distribute.misuse import Owner, Owners, require_made_by
from placelint.tensorflow.api.distribute.strategies import Strategy, current_strategy
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.state import api, runtime
from placelint.trace import Made, XlaChoice

_DEFAULTS = {
    "optimizer": "rmsprop",
    "loss": None,
    "metrics": None,
    "weighted_metrics": None,
    "run_eagerly": False,
    "steps_per_execution": 1,
    "jit_compile": "auto",
}


def by_name(
    names: Sequence[str], arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> dict[str, Value]:
    """The arguments that a call is seen to pass."""
    return {name: each for name, each in zip(names, arguments, strict=False) if each is not MORE} | {
        **keywords
    }


def setting(stored_as: str) -> property:
    """An attribute that is never mistaken for a layer or a variable that the model holds."""
    return property(lambda self: getattr(self, stored_as), lambda self, new: setattr(self, stored_as, new))


class Compilable(Layer):
    """The part of `keras.Model` that keeps what `compile` was told, or what was assigned since."""

    optimizer_: Value = None
    loss_: Value = None
    wanted_metrics_: Sequence[Value] = ()
    made_metrics_: list[Metric] | None = None
    tracker_: Metric | None = None  # The running mean of the loss.
    strategy_: Strategy | None = None
    uses_xla_: bool | Unknown | None = None  # None until `compile` or the first step settles it.
    compiled_at_: XlaChoice | None = None
    functions_: Mapping[str, Callable[[Value], object]] = {}  # By stage: "train", "test" or "predict".
    steps_per_execution_: Value = 1
    run_eagerly_: Value = False

    optimizer = setting("optimizer_")
    steps_per_execution = setting("steps_per_execution_")
    run_eagerly = setting("run_eagerly_")

    def set_up_(self) -> None:
        strategy = current_strategy()
        self.strategy_ = None if strategy.is_default_ else strategy
        self.made_at_ = Made("model", current().stack())
        runtime().state(Owners).append(Owner(self.made_at_, strategy, lambda: self.weights))
        self.compiled_at_ = XlaChoice(current().site(), True, "model")

    @property
    def distribute_strategy(self) -> Strategy:
        return self.strategy_ or current_strategy()

    def compile(self, /, *arguments: Value, **keywords: Value) -> None:
        keras = self.generation_
        is_open = ANY_KEYWORDS in keywords or any(each is MORE for each in arguments)
        defaults = {name: Unknown(Parameter(name)) for name in _DEFAULTS} if is_open else _DEFAULTS
        given = {**defaults, **by_name(keras.compile_parameters, arguments, keywords)}
        if keras.compiles_in_strategy and self.built is True:
            strategy = current_strategy()
            if not all(require_made_by(strategy, weight, "`compile`") for weight in self.weights):
                self.strategy_ = strategy  # What follows is checked as it will be once that is put right.
        for metric in leaves(given["metrics"]) if keras.compile_checks_metrics else ():
            if isinstance(metric, Metric):
                require_metric_in(self.distribute_strategy, self.made_at_, metric.variables)
        enters = keras.compiles_in_strategy and not context()
        with self.distribute_strategy.entered_() if enters else nullcontext():
            self.optimizer_ = self.optimizer_from_(given["optimizer"])
            if runtime().outermost.is_eager:
                self.tracker_ = api(f"{keras.package}.metrics.Mean")(name="loss")
        self.loss_, self.wanted_metrics_, self.made_metrics_ = (
            given["loss"],
            leaves([given["metrics"], given["weighted_metrics"]]),
            None,
        )
        if self.loss_ is not None:
            self.loss = self.loss_  # For a custom step to read. Assigning to it changes nothing for Keras.
        self.run_eagerly_, self.steps_per_execution_ = given["run_eagerly"], given["steps_per_execution"]
        self.functions_ = {}
        self.jit_compile = given["jit_compile"]

    def optimizer_from_(self, given: Value) -> Value:
        if not isinstance(given, str):
            return given
        cls = optimizer_class(given, self.generation_)
        return Unknown("an optimizer") if cls is None else call(cls)

    @property
    def jit_compile(self) -> bool | Unknown:
        if self.uses_xla_ is None:
            is_set_unseen = self.may_be_built_ and self.generation_.chooses_xla_itself
            self.uses_xla_ = Unknown("jit_compile") if is_set_unseen else self.resolve_xla_("auto")
        return self.uses_xla_

    @jit_compile.setter
    def jit_compile(self, wanted: Value) -> None:
        before, self.uses_xla_ = self.uses_xla_, self.resolve_xla_(wanted)
        self.compiled_at_ = XlaChoice(current().site(), isinstance(wanted, str), "model")
        if self.generation_.jit_setter_discards_functions and self.uses_xla_ is not before:
            self.functions_ = {}

    def resolve_xla_(self, wanted: Value) -> bool | Unknown:
        """Whether XLA compiles the steps. An Unknown is decided only when a step runs."""
        strategy, is_automatic = self.distribute_strategy, isinstance(wanted, str)
        asked = _as_condition(wanted)
        if asked is False or self.run_eagerly_ is True or not strategy.is_seen_:
            return False
        if not self.generation_.chooses_xla_itself:
            return not is_automatic and asked
        determinism = runtime().switches.read_determinism()
        if strategy.num_replicas_in_sync > 1 or (is_automatic and not strategy.is_default_):
            return False
        hidden = Unknown("whether XLA can compile every layer")
        needs = [
            *(hidden if layer is MORE else _as_condition(layer.supports_jit) for layer in self.flattened_()),
            sees_gpu() if is_automatic else asked,
            uses_tensorflow(self.generation_),
            determinism.negated() if isinstance(determinism, Unknown) else not determinism,
        ]
        return all(need is not False for need in needs) and next((n for n in needs if n is not True), True)


def _as_condition(value: Value) -> bool | Unknown:
    if isinstance(value, Unknown):
        return value
    return bool(value) if value is None or isinstance(value, int | str) else Unknown("jit_compile")

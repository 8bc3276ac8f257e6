"""The optimizers of Keras 3 and of `tf_keras`, which update each variable with plain assignments."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from placelint.interpreter.modelling import (
    MORE,
    MachineFact,
    Unknown,
    UserFunction,
    Value,
    call,
    collect,
    current,
    find_attribute,
    get_attribute,
    more,
)
from placelint.libraries.keras.distribution import begin_updates, check_accumulation
from placelint.libraries.keras.keras_object import KerasObject, automatic_name, in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.schedules import LearningRateSchedule
from placelint.libraries.keras.settings import is_on_another_backend
from placelint.libraries.keras.weights import Constraints, KerasVariable, Weight, make_weight
from placelint.tensorflow.api.distribute.contexts import running_replica
from placelint.tensorflow.api.distribute.strategies import Strategy, current_strategy
from placelint.tensorflow.api.gradients import backpropagate, is_uncertain
from placelint.tensorflow.api.module import distinct
from placelint.tensorflow.api.train.optimizer import pairs_of
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import init_scope, named, under_unknown_scope
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Tensor
from placelint.tensorflow.runtime.tracing import TracedFunction
from placelint.tensorflow.runtime.unseen_code import TRAINED, note_use
from placelint.tensorflow.runtime.variables import Variable
from placelint.tensorflow.runtime.visible_devices import physical_counts
from placelint.trace import Made, XlaChoice


def is_set(option: Value) -> bool:
    """Whether an option such as `momentum` is certainly on."""
    return isinstance(option, int | float) and option > 0


def sees_gpu() -> bool | Unknown:
    count = physical_counts(for_guard=True).gpus
    return Unknown(MachineFact("whether there is a GPU")) if count is None else count > 0


def known_pairs(grads_and_vars: Value) -> list[list[Value]]:
    pairs = pairs_of([pair for pair in collect(grads_and_vars) if pair is not MORE])
    if running_replica() is not None:  # Only a variable of the same strategy is accepted.
        note_use([variable for _, variable in pairs if _is_imported(variable)], TRAINED)
    return pairs


def _is_imported(variable: Value) -> bool:
    return isinstance(variable, Unknown) and variable.origin.import_path is not None


def is_surely_trained(gradient: Value, variable: Value) -> bool:
    """A gradient that the analysis lost may be None, unless the function is seen to use the variable."""
    if gradient is None or not isinstance(variable, Variable):
        return False
    return not is_uncertain(gradient) or variable.handle_.output_ in runtime().graph.captures


class BaseOptimizer(KerasObject):
    """What all of Keras's optimizers share: a name, variables of their own, and `minimize`."""

    built: Value = False
    may_be_built_ = False  # Code that was not followed may have made its slots.
    made_: Sequence[Weight] = ()

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        self.configure_(arguments, keywords)
        name = self.option_("name")
        self.name = automatic_name(self) if name is None else name
        self.slots_: dict[int, dict[str, Weight]] = {}
        self.made_at_ = Made("optimizer", current().stack())

    def _escape_(self) -> None:
        self.may_be_built_ = True

    def variable_(self, name: Value, dtype: Value) -> Weight:
        with init_scope(), under_unknown_scope() if self.may_be_built_ else nullcontext():
            made = make_weight(self.generation_, name, (), dtype, "zeros", False)
        self.made_ = [*self.made_, made]
        return made

    @property
    def variables(self) -> _Variables:
        return _Variables([*self.made_, more()])

    weights = variables

    def apply_gradients(self, grads_and_vars: Value, *_: Value, **__: Value) -> Value:
        raise NotImplementedError

    def minimize(self, loss: Value, var_list: Value, *_: Value, **__: Value) -> Value:
        value = call(loss) if callable(loss) and not isinstance(loss, Unknown) else loss
        variables = collect(
            call(var_list) if callable(var_list) and not isinstance(var_list, Unknown) else var_list
        )
        return call(self.apply_gradients, list(zip(backpropagate(value, variables), variables, strict=True)))

    def scale_loss(self, loss: Value) -> Value:
        return loss

    get_scaled_loss = get_unscaled_gradients = scale_loss


class _Variables(list[Weight]):
    """An optimizer's `variables`, which is a property in some versions and a method in others."""

    def __call__(self) -> list[Weight]:
        return list(self)


@models(
    "keras.optimizers.Optimizer",
    "tf_keras.optimizers.Optimizer",
    "tensorflow.keras.optimizers.experimental.Optimizer",
    subclasses=True,
    real_name="Optimizer",
)
class KerasOptimizer(BaseOptimizer):
    """An optimizer of Keras 3, or of Keras 2 since 2.11. Its constructor makes its counter and its rate."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        self.strategy_: Strategy = current_strategy()
        rate = self.option_("learning_rate")
        with named(self.name) if self.generation_.owners_name_their_weights else nullcontext():
            self.iterations = self._iterations = self.variable_("iteration", "int64")
            self.rate_ = self.variable_("learning_rate", None) if isinstance(rate, int | float) else rate
            is_kept = isinstance(rate, LearningRateSchedule) and self.generation_.keeps_scheduled_rate
            self.scheduled_rate_ = self.variable_("current_learning_rate", None) if is_kept else None
        wanted = self.generation_.optimizers_compile_updates and self.option_("jit_compile", True)
        self.uses_xla_: Value = sees_gpu() if wanted is True else wanted
        self.compiled_step_ = TracedFunction(
            self.step_, compiled=XlaChoice(current().site(), "jit_compile" not in keywords, "optimizer")
        )
        self.compiled_step_.name_ = f"{self.kind_}.update_step"

    @property
    def jit_compile(self) -> Value:
        return self.uses_xla_

    @jit_compile.setter
    def jit_compile(self, wanted: Value) -> None:
        """Unlike the constructor's argument, this holds even on a machine with no GPU."""
        self.uses_xla_ = wanted
        self.compiled_step_.compiled_ = XlaChoice(current().site(), False, "optimizer")

    @property
    def learning_rate(self) -> Variable | Tensor:
        return self.rate_ if isinstance(self.rate_, Variable) else opaque(dtype="float32")

    @learning_rate.setter
    def learning_rate(self, rate: Value) -> None:
        if isinstance(rate, LearningRateSchedule | Unknown):
            self.rate_ = rate

    lr = _learning_rate = learning_rate

    def build(self, var_list: Value = (), **keywords: Value) -> None:
        if self.built is True:
            return
        variables = [
            each for each in collect(keywords.get("variables", var_list)) if isinstance(each, Variable)
        ]
        names = list(self.facts_.names("slot"))
        if self.generation_.accumulates_in_cond and type(self.option_("gradient_accumulation_steps")) is int:
            names = list(dict.fromkeys(["gradient_accumulator", *names]))
        with named(self.name):
            for variable in variables:
                slots = {name: self.add_variable_from_reference(variable, name) for name in names}
                self.slots_[_key(variable)] = slots
        self.built = True

    def add_variable_from_reference(self, /, *arguments: Value, **keywords: Value) -> Weight:
        given = [*arguments, *keywords.values(), None]
        variable, name = given[0], next((each for each in given[1:] if isinstance(each, str)), "var")
        if not isinstance(variable, Variable):
            return Unknown("an optimizer's variable")
        strategy = self.strategy_ if self.generation_.slots_follow_own_strategy else current_strategy()
        own = variable.name.removesuffix(":0") if not isinstance(variable, KerasVariable) else variable.path
        with strategy.extended.beside_(variable, "the optimizer", self.made_at_):
            return self.variable_(f"{own.replace('/', '_')}_{name}", dtype_object(variable.dtype_))

    def apply_gradients(self, grads_and_vars: Value, *_: Value, **__: Value) -> Weight:
        return self.apply_(known_pairs(grads_and_vars))

    def apply(self, grads: Value, trainable_variables: Value = None) -> Weight:
        if trainable_variables is None:
            return self.apply_([[Unknown("a gradient")] * 2])
        return self.apply_(
            [list(pair) for pair in zip(collect(grads), collect(trainable_variables), strict=False)]
        )

    def apply_(self, pairs: Sequence[Sequence[Value]]) -> Weight:
        if not pairs or is_on_another_backend(self.generation_):
            return self.iterations
        if self.built is not True:
            with init_scope() if self.generation_.builds_optimizer_in_init_scope else nullcontext():
                call(self.build, distinct(variable for _, variable in pairs))
            self.built = True
        if isinstance(self.rate_, LearningRateSchedule):
            call(self.rate_, self.iterations)
        elif self.generation_.calls_rate_function and isinstance(self.rate_, UserFunction):
            call(self.rate_)
        trained = [pair for pair in pairs if is_surely_trained(*pair)]
        if not begin_updates(self.strategy_, self.made_at_, trained, self.made_):
            return self.iterations
        if self.generation_.accumulates_in_cond:
            check_accumulation(self.option_("gradient_accumulation_steps"))
        compiled: set[tuple[type, str | None, str]] = set()
        with named(self.name), internal():
            for gradient, variable in pairs:
                if is_surely_trained(gradient, variable):
                    with self.strategy_.extended.updating_(variable):
                        uses_xla = self.generation_.optimizers_compile_updates and self.uses_xla_
                        # Keras compiles an update for each variable. Those on one device compile alike.
                        sort = (type(variable), variable.dtype_, str(variable.device))
                        step = self.compiled_step_ if uses_xla and sort not in compiled else self.step_
                        compiled.add(sort)
                        step(_dense(gradient, variable), variable)
            call(find_attribute(self.iterations, "assign_add"), 1)
        for _, variable in trained:
            if (constraint := runtime().state(Constraints).get(variable)) is not None:
                with self.strategy_.extended.updating_(variable):
                    variable.assign(call(constraint, variable))
        return self.iterations

    def step_(self, gradient: Value, variable: Variable) -> None:
        if self.overrides_("update_step"):
            call(
                self.update_step,
                gradient,
                variable,
                *([self.learning_rate] if self.generation_.update_step_takes_rate else []),
            )
            return
        counter = self.iterations if "counts" in self.facts_.sure else None
        rate = self.rate_ if isinstance(self.rate_, Variable) else self.scheduled_rate_
        change = stand_in_op(self.kind_, gradient, rate, counter, dtype=variable.dtype_, certain=False)
        for slot in self.slots_.get(_key(variable), {}).values():
            slot.assign_add(change)
        variable.assign_sub(change)

    def assign(self, variable: Value, value: Value) -> None:
        call(get_attribute(variable, "assign"), value)

    assign_add = assign_sub = assign

    def finalize_variable_values(self, var_list: Value) -> None:
        pass


def _key(variable: Variable) -> int:
    return id(variable.variable_ if isinstance(variable, KerasVariable) else variable)


def _dense(gradient: Value, variable: Variable) -> Value:
    """A sparse gradient is treated as dense: scatter ops have the same kernels as assignments."""
    return (
        opaque(gradient, dtype=variable.dtype_) if isinstance(gradient, IndexedSlices | Unknown) else gradient
    )


@in_keras("mixed_precision.LossScaleOptimizer", "mixed_precision.experimental.LossScaleOptimizer")
def _loss_scale_optimizer(inner_optimizer: Value = None, opt: Value = None) -> Value:
    """The wrapper's counters are placed as the inner optimizer's are, so the model is just the inner one."""
    return opt if inner_optimizer is None else inner_optimizer

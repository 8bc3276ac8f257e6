"""OptimizerV2, the optimizer up to TensorFlow 2.10 and then in `optimizers.legacy`: one op a variable."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from placelint.interpreter.modelling import Unknown, Value, call, collect, get_attribute
from placelint.libraries.keras.distribution import begin_updates
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.optimizers import BaseOptimizer, is_surely_trained, known_pairs
from placelint.libraries.keras.settings import KerasSettings
from placelint.libraries.keras.weight_owner import is_users
from placelint.libraries.keras.weights import Weight
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.api.distribute.misuse import check_restored_slots, require_made_by, require_scope
from placelint.tensorflow.api.distribute.strategies import Strategy, current_strategy
from placelint.tensorflow.api.gradients import gradients, is_uncertain
from placelint.tensorflow.api.train.checkpoints import Restorable
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import add_node, convert, opaque
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, init_scope, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operation, Tensor, operation
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import Variable


@models(
    "tensorflow.keras.optimizers.Optimizer",
    "tensorflow.keras.optimizers.legacy.Optimizer",
    "tf_keras.optimizers.legacy.Optimizer",
    "python.keras.optimizer_v2.optimizer_v2.OptimizerV2",
    subclasses=True,
    real_name="OptimizerV2",
)
class OptimizerV2(BaseOptimizer, Restorable):
    """It makes its counter, hyperparameters and slots at the first update, not in the constructor."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        self.strategy_: Strategy = current_strategy()
        self.hypers_: dict[str, Weight | None] = {}
        self.counter_: Value = None
        facts = self.facts_
        self.is_recorded_ = (
            facts.is_own
            and not facts.doubtful
            and all(len(facts.names(kind)) == 1 for kind in ("dense", "sparse"))
            and not self.overrides_("_resource_apply_dense")
        )

    def in_strategy_(self) -> AbstractContextManager[object]:
        return self.strategy_.entered_() if context() is None else nullcontext()

    @property
    def iterations(self) -> Value:
        if self.counter_ is None:
            with self.in_strategy_():
                self.counter_ = self.variable_("iter", "int64")
        return self.counter_

    @iterations.setter
    def iterations(self, variable: Value) -> None:
        self.counter_ = variable

    def get_slot(self, var: Value, slot_name: Value) -> Weight:
        if not isinstance(slot_name, str):
            return Unknown("a slot")
        return self.slots_.get(id(var), {}).get(slot_name, Unknown("a slot"))

    def get_gradients(self, loss: Value, params: Value) -> Value:
        return gradients(loss, params, colocate_gradients_with_ops=False)

    def get_updates(self, loss: Value, params: Value) -> list[Value]:
        if runtime().state(KerasSettings).is_standalone:
            may_have_made_variables()
            return [stand_in_op("Updates", loss, collect(params), certain=False)]
        return [
            self.apply_gradients(list(zip(self.get_gradients(loss, params), collect(params), strict=False)))
        ]

    def restore_(self, variables: Iterable[Value], user: str) -> None:
        """A checkpoint is read, which may hold slots for those variables."""
        lacks_slots = (
            self.is_recorded_ and self.facts_.names("slot") and not (self.slots_ or self.may_be_built_)
        )
        if lacks_slots and self.generation_.makes_slots_in_callers_scope:
            check_restored_slots(variables, user)

    def create_weights_(self, variables: list[Variable]) -> None:
        _ = self.iterations
        if not self.is_recorded_:
            may_have_made_variables()
            return
        if self.generation_.makes_slots_in_callers_scope and self.facts_.names("slot"):
            makers = (getattr(each, "strategy_", None) for each in variables if id(each) not in self.slots_)
            if maker := next((each for each in makers if each is not None and each.mirrors_), None):
                require_scope(maker, "an optimizer's first update")
        with self.in_strategy_():
            for name in () if self.hypers_ else self.facts_.names("hyperparameter"):
                given = (
                    self.options_.get("lr", self.options_.get(name, 0))
                    if name == "learning_rate"
                    else self.options_.get(name, 0)
                )
                if isinstance(given, Unknown):
                    may_have_made_variables()
                self.hypers_[name] = self.variable_(name, None) if isinstance(given, int | float) else None
            strategy = current_strategy()
            for name in self.facts_.names("slot"):
                for variable in variables:
                    slots = self.slots_.setdefault(id(variable), {})
                    if name not in slots:
                        require_made_by(strategy, variable, "the optimizer")
                        with strategy.extended.beside_(variable, "the optimizer"):
                            own = variable.name.removesuffix(":0")
                            slots[name] = self.variable_(f"{own}/{name}", dtype_object(variable.dtype_))

    def apply_gradients(self, grads_and_vars: Value, name: Value = None, *_: Value, **__: Value) -> Value:
        for transform in leaves(self.options_.get("gradient_transformers")):
            if is_users(transform):
                grads_and_vars = call(transform, collect(grads_and_vars))
        given = known_pairs(grads_and_vars)
        pairs = [
            (gradient, variable) for gradient, variable in given if is_surely_trained(gradient, variable)
        ]
        begin_updates(current_strategy(), self.made_at_, pairs, self.made_)
        with named(self.name):
            with init_scope():
                if any(
                    gradient is not None and not is_surely_trained(gradient, each) for gradient, each in given
                ):
                    may_have_made_variables()
                self.create_weights_([variable for _, variable in pairs])
            with internal():
                for hyper in self.hypers_.values():
                    if isinstance(hyper, Variable):
                        hyper.as_tensor_()
                updates = [self.update_(gradient, variable) for gradient, variable in pairs]
                with after([group(updates)] if updates else []):
                    counted = call(get_attribute(self.iterations, "assign_add"), 1)
        return counted if runtime().outermost.is_eager else getattr(counted, "op", counted)

    def update_(self, gradient: Value, variable: Variable) -> Tensor | list[Operation]:
        state, extended = runtime(), current_strategy().extended
        if not self.is_recorded_ or not variable.is_resource_:
            return opaque(gradient)
        is_sparse = isinstance(gradient, IndexedSlices)
        (op,) = self.facts_.names("sparse" if is_sparse else "dense")
        attrs = {"T": variable.dtype_, "dtype": variable.dtype_, "Tindices": "int32"}
        kernels = None if is_uncertain(gradient) else state.catalog.kernels(op, attrs)
        value = convert(gradient.values if is_sparse else gradient)
        handles = [
            each.handle_
            for each in (variable, *self.slots_.get(id(variable), {}).values())
            if isinstance(each, Variable)
        ]
        groups = [handles] if "Apply" in op and not is_uncertain(gradient) else [[each] for each in handles]
        scope = (
            extended.beside_(variable, "the optimizer") if context() is None else extended.updating_(variable)
        )
        with scope, named(f"update_{variable.handle_.node_.name}"):
            nodes = [
                add_node(op, [*each, value], [], op, kernels, attrs=attrs, stateful=True) for each in groups
            ]
        return [operation(state.graph, node) for node in nodes]

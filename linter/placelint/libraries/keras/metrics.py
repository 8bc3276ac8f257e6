"""Metrics, whose variables are made by their constructors."""

from __future__ import annotations

from placelint.interpreter.modelling import MORE, ElementType, Unknown, Value, apply, call
from placelint.libraries.keras.distribution import check_summed_metric
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.recorded_ops import through_recorded_ops
from placelint.libraries.keras.settings import KerasSettings
from placelint.libraries.keras.weight_owner import WeightOwner
from placelint.libraries.keras.weights import Weight
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.api.module import Tracked, distinct
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.scopes import init_scope, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import Variable


@in_keras("metrics.Metric", subclasses=True)
class Metric(WeightOwner, Tracked):
    """A metric: `update_state` adds to its variables, and `result` reads them."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        if self.option_("dtype") is None:
            self.dtype_policy_ = runtime().state(KerasSettings).floatx
        facts = self.facts_
        weights = [each for each in facts.weights() if each.stage == "constructor"]
        is_whole = weights and len(weights) == len(facts.weights()) and "weight" not in facts.doubtful
        self.has_unseen_weights_ = not is_whole and self.kind_ != "Metric"
        for each in weights:
            name, dtype = each.path.rpartition("/")[2], None if each.dtype == "float32" else each.dtype
            vars(self)[each.attribute or name] = self.weight_(name, dtype=dtype, initializer="zeros")

    def add_weight(self, /, *arguments: Value, **keywords: Value) -> Weight:
        """Its later parameters are not in the order of a layer's."""
        is_shape_first = self.generation_.add_weight_takes_shape_first
        if is_shape_first and len(arguments) > 3:
            return Unknown("a variable")
        if not is_shape_first and len(arguments) > 2:
            arguments, keywords = arguments[:2], {"dtype": Unknown(ElementType()), **keywords}
        elif self.generation_.metrics_need_replica and all(name.isidentifier() for name in keywords):
            keywords = {"aggregation": "sum", "synchronization": "on_read", **keywords}
        else:  # Any code may update it.
            keywords = {**keywords, "aggregation": None}
        return super().add_weight(*arguments, **keywords)

    add_variable = add_weight

    def weight_(self, name: Value = None, **options: Value) -> Weight:  # type: ignore[override]
        with init_scope(), named(self.name_ if self.generation_.owners_name_their_weights else None):
            return super().weight_(name, **options | {"trainable": False})

    def held_(self) -> list[Weight]:
        return self.variables if self.generation_.is_tf_module else []

    @property
    def variables(self) -> list[Weight]:
        inner = [part for part in self.parts_() if isinstance(part, Metric) and part is not self]
        return distinct([*self.own_weights_(), *(each for part in inner for each in part.own_weights_())])

    weights = variables

    def update_state(self, /, *arguments: Value, **keywords: Value) -> Value:
        if self.generation_.metrics_need_replica:
            check_summed_metric(self.made_)
        function = self.options_.get("fn")
        if function is not None:
            arguments = (call(function, *arguments[:2]),)
        if self.facts_.is_own and arguments and self.facts_.ops("inference"):
            arguments = (through_recorded_ops(self.kind_, self.facts_, opaque(arguments), False, None),)
        with internal():
            step = stand_in_op(self.kind_, arguments, keywords, dtype=dtype_name(self.dtype), certain=False)
            updates = [each.assign_add(step) for each in self.made_ if isinstance(each, Variable)]
        return updates[-1] if updates and self.generation_.update_state_returns_op else None

    def result(self) -> Tensor:
        if self.has_unseen_weights_:
            return opaque()
        return stand_in_op(self.kind_, [each for each in self.made_ if each is not MORE], certain=False)

    def reset_state(self) -> None:
        pass

    reset_states = reset_state

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        now = context()
        if self.generation_.metrics_need_replica and now is not None and now.replica is None:
            # Unlike `update_state`, a call goes into the replicas by itself.
            now.strategy.run(lambda: apply(self.update_state, arguments, keywords))
        else:
            apply(self.update_state, arguments, keywords)
        return call(self.result)

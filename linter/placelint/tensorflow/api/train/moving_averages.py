"""Moving averages, whose variables go beside the ones that they follow."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, Unknown, Value, collect, get_attribute, more
from placelint.placement.ops import is_variable
from placelint.source import HOLE
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.train import slots
from placelint.tensorflow.api.variable_scope import get_variable, variable_scope
from placelint.tensorflow.runtime.emitting import as_name, convert, emit, opaque
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, init_scope, named, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Operation, Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables


@models("python.training.moving_averages.assign_moving_average")
def assign_moving_average(
    variable: Value, value: Value, decay: Value, zero_debias: Value = True, name: Value = None
) -> Value:
    """With `zero_debias`, it makes two more variables beside the average."""
    if not slots.is_plain_variable(variable):
        if zero_debias is not False:
            slots.unknown_variable("a biased average")
        return opaque(variable, value)
    with named(name, "AssignMovingAvg") as scope:
        with internal():
            rate = convert(decay, variable.dtype_, "decay")
        counters = _debiasing_variables(variable) if zero_debias else []
        with internal():
            change = emit("Mul", emit("Sub", variable, value, name="sub"), rate, name="mul")
            for counter in counters:
                change = counter.assign_add(change)
        return variable.assign(change, name=scope) if counters else variable.assign_sub(change, name=scope)


def _debiasing_variables(variable: Value) -> list[Value]:
    made = []
    with variable_scope(variable.op.name) as scope, colocated(variable):
        count = 0 if scope.reuse else len(get_collection("variables", f"{scope.name}/biased"))
        for name in ("biased", "local_step"):
            options = {"shape": [], "dtype": variable.dtype, "initializer": slots.zeros, "trainable": False}
            made.append(get_variable(f"{name}_{count}" if count else name, **options))
    return made


@models("train.ExponentialMovingAverage")
class ExponentialMovingAverage(Model):
    """Keeps a shadow of each variable or tensor. A variable's is colocated with it."""

    def __init__(
        self,
        decay: Value,
        num_updates: Value = None,
        zero_debias: Value = False,
        name: Value = "ExponentialMovingAverage",
    ) -> None:
        self.decay_, self.zero_debias_, self.name = decay, zero_debias, as_name(name, "")
        self.averages_: dict[Value, Value] = {}
        self.has_others_ = False

    def apply(self, var_list: Value = None) -> Operation | None:
        listed = get_collection("trainable_variables") if var_list is None else collect(var_list)
        known = [each for each in listed if _is_known(each)]
        if len(known) < len(listed):
            self.has_others_ = True
            may_have_made_variables()
        for each in known:
            if each not in self.averages_:
                with init_scope():
                    self.averages_[each] = self.shadow_(each)
        with named(self.name) as scope:
            with internal():
                decay = convert(self.decay_, "float32", "decay")
            updates = [
                assign_moving_average(
                    self.averages_[each], each, decay, isinstance(each, Tensor) and self.zero_debias_
                )
                for each in known
            ]
            return group(updates, scope)

    def shadow_(self, followed: Value) -> Value:
        if isinstance(followed, Tensor):
            return slots.create_zeros_slot(followed, self.name, None, is_variable(followed.node_))
        if not runtime().graph.is_eager:
            add_to_collection("moving_average_variables", followed)
            _check_initialized(followed)
        return slots.create_slot(followed, opaque(dtype=followed.dtype_), self.name)

    def average(self, var: Value) -> Value:
        if not _is_known(var):
            return Unknown("a moving average")
        return self.averages_.get(var, Unknown("a moving average") if self.has_others_ else None)

    def average_name(self, var: Value) -> Value:
        if not isinstance(var, Operand):
            return HOLE
        return (
            self.averages_[var].op.name
            if var in self.averages_
            else f"{get_attribute(var, 'op').name}/{self.name}"
        )

    def variables_to_restore(self, moving_avg_variables: Value = None) -> dict[Value, Value]:
        if moving_avg_variables is None:
            moving_avg_variables = get_collection("trainable_variables")
            moving_avg_variables += get_collection("moving_average_variables")
        averaged, everything = collect(moving_avg_variables), get_collection("variables")
        by_name = {each.op.name: each for each in everything if _is_known(each)}
        for each in filter(_is_known, averaged):
            by_name.pop(each.op.name, None)
            by_name[self.average_name(each)] = each
        return by_name if all(map(_is_known, averaged + everything)) else by_name | {more(): more()}


def _check_initialized(variable: Value) -> None:
    """A shadow starts from its variable's value, and the ops that fetch it tie that variable to the scope."""
    with internal():
        if variable.is_resource_:
            is_pinned = runtime().behaviour.initialized_check_on_variable_device
            with on_device(variable.device if is_pinned else ""):
                emit("VarIsInitializedOp", variable.handle_)
        else:
            with colocated(variable), init_scope():
                emit("NoOp")


def _is_known(value: Value) -> bool:
    return slots.is_plain_variable(value) or (isinstance(value, Tensor) and value.node_.op != OPAQUE)

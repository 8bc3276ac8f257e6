"""The `tf.train` optimizers: which slots each keeps, and which op applies a gradient."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from placelint.interpreter.modelling import MORE, Unknown, Value, is_vague
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.math_ops import cast
from placelint.tensorflow.api.train.optimizer import Optimizer
from placelint.tensorflow.api.train.slots import is_plain_variable
from placelint.tensorflow.runtime.emitting import (
    constant,
    convert,
    emit,
    emit_action,
    emit_op,
    emit_tensor,
    opaque,
)
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, colocated
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.variables import update


class _Fused(Optimizer):
    """An optimizer that updates a variable and its slots with one op."""

    op_ = ""  # What follows "Apply" in that op's type.
    slot_names_: Sequence[str] = ()  # In the order of its inputs.
    parameters_: Sequence[str] = ()  # The constructor's, after the learning rate.
    rate_: Value = None

    def __init__(self, learning_rate: Value = 0.001, *arguments: Value, **keywords: Value) -> None:
        given = dict(zip(self.parameters_, arguments, strict=False)) | keywords
        self.settings_ = given
        self._learning_rate = self._lr = learning_rate
        super().__init__(given.get("use_locking", False), given.get("name", self.default_name_()))

    def default_name_(self) -> str:
        return self.op_

    def _create_slots(self, var_list: Value) -> None:
        for variable in filter(is_plain_variable, var_list):
            for name in self.slot_names_:
                self._zeros_slot(variable, name, self._name)

    def _prepare(self) -> None:
        with internal():
            self.rate_ = convert(self._call_if_callable(self._learning_rate), "float32", "learning_rate")

    def apply_(self, gradient: Value, variable: Value, indices: Value = None) -> Value:
        if not is_plain_variable(variable):
            return opaque(gradient, variable)
        kind = "Resource" * variable.is_resource_ + "Sparse" * (indices is not None)
        op = f"{kind}Apply{self.op_}"
        definition = runtime().catalog.op(op)
        assert definition is not None
        state = [variable, *(self.get_slot(variable, name) for name in self.slot_names_)]
        with internal():
            rate = cast(opaque() if self.rate_ is None else self.rate_, variable.dtype)
        by_name = {"grad": gradient, "delta": gradient, "indices": indices}
        rest = [by_name.get(arg.name, rate) for arg in definition.inputs[len(state) :]]
        done = emit_op(op, [*state, *rest], {"T": variable.dtype}, op)
        return done.op if isinstance(done, Tensor) else done

    def _apply_dense(self, grad: Value, var: Value) -> Value:
        return self.apply_(grad, var)

    def _apply_sparse(self, grad: Value, var: Value) -> Value:
        return self.apply_(grad.values, var, grad.indices)

    def _resource_apply_dense(self, grad: Value, handle: Value) -> Value:
        return self.apply_(grad, handle)

    def _resource_apply_sparse(self, grad: Value, handle: Value, indices: Value) -> Value:
        return self.apply_(grad, handle, indices)


@models("compat.v1.train.GradientDescentOptimizer")
class GradientDescentOptimizer(_Fused):
    """Keeps no slot, and applies a sparse gradient with a scatter."""

    op_, parameters_ = "GradientDescent", ("use_locking", "name")

    def _apply_sparse_duplicate_indices(self, grad: Value, var: Value) -> Value:
        return emit_tensor("ScatterSub", var, grad.indices, grad.values)

    def _resource_apply_sparse_duplicate_indices(self, grad: Value, handle: Value, indices: Value) -> Value:
        return emit_action("ResourceScatterAdd", handle, indices, grad)


@models("compat.v1.train.MomentumOptimizer")
class MomentumOptimizer(_Fused):
    """Keeps one slot. Its sparse update has no GPU kernel."""

    op_, slot_names_, parameters_ = "Momentum", ("momentum",), ("momentum", "use_locking", "name")


@models("compat.v1.train.AdagradOptimizer")
class AdagradOptimizer(_Fused):
    """Keeps one slot. Its sparse update has no GPU kernel on 1.15."""

    op_, slot_names_, parameters_ = "Adagrad", ("accumulator",), ("initial", "use_locking", "name")


@models("compat.v1.train.AdadeltaOptimizer")
class AdadeltaOptimizer(_Fused):
    """Keeps two slots. Its sparse update has no GPU kernel on 1.15."""

    op_, slot_names_ = "Adadelta", ("accum", "accum_update")
    parameters_ = ("rho", "epsilon", "use_locking", "name")


@models("compat.v1.train.RMSPropOptimizer")
class RMSPropOptimizer(_Fused):
    """Keeps two slots, or three if it is centered. Its sparse update has no GPU kernel."""

    op_ = "RMSProp"
    slot_names_: Sequence[str] = ("rms", "momentum")
    parameters_ = ("decay", "momentum", "epsilon", "use_locking", "centered", "name")

    def __init__(self, learning_rate: Value, *arguments: Value, **keywords: Value) -> None:
        super().__init__(learning_rate, *arguments, **keywords)
        if self.settings_.get("centered"):
            self.op_, self.slot_names_ = "CenteredRMSProp", ("rms", "mg", "momentum")


@models("compat.v1.train.FtrlOptimizer")
class FtrlOptimizer(_Fused):
    """Keeps two slots. Its sparse update has no GPU kernel on 1.15."""

    op_, slot_names_ = "Ftrl", ("accum", "linear")
    parameters_ = ("power", "initial", "l1", "l2", "use_locking", "name", "accum_name", "linear_name")

    def _create_slots(self, var_list: Value) -> None:
        for variable in filter(is_plain_variable, var_list):
            with colocated(variable) if runtime().behaviour.ftrl_colocates_slots else nullcontext():
                for name in self.slot_names_:
                    self._zeros_slot(variable, name, self.settings_.get(f"{name}_name") or self._name)


@models("compat.v1.train.AdagradDAOptimizer")
class AdagradDAOptimizer(_Fused):
    """Adagrad with dual averaging, which keeps two slots."""

    op_, slot_names_ = "AdagradDA", ("gradient_accumulator", "gradient_squared_accumulator")
    parameters_ = ("global_step", "initial", "l1", "l2", "use_locking", "name")


@models("compat.v1.train.ProximalAdagradOptimizer")
class ProximalAdagradOptimizer(_Fused):
    """Adagrad with L1 and L2 terms, which keeps one slot."""

    op_, slot_names_ = "ProximalAdagrad", ("accumulator",)
    parameters_ = ("initial", "l1", "l2", "use_locking", "name")


@models("compat.v1.train.ProximalGradientDescentOptimizer")
class ProximalGradientDescentOptimizer(_Fused):
    """Gradient descent with L1 and L2 terms, which keeps no slot."""

    op_, parameters_ = "ProximalGradientDescent", ("l1", "l2", "use_locking", "name")


@models("compat.v1.train.AdamOptimizer")
class AdamOptimizer(_Fused):
    """Keeps two slots, and two powers beside the variable whose name sorts first."""

    op_, slot_names_ = "Adam", ("m", "v")
    parameters_ = ("beta1", "beta2", "epsilon", "use_locking", "name")

    def _get_beta_accumulators(self) -> tuple[Value, ...]:
        return tuple(self._get_non_slot_variable(f"{beta}_power") for beta in ("beta1", "beta2"))

    def _create_slots(self, var_list: Value) -> None:
        is_listed = var_list and not any(each is MORE or is_vague(each.name) for each in var_list)
        first = min(var_list, key=lambda each: each.name) if is_listed else Unknown("a variable")
        for beta in ("beta1", "beta2"):
            given = self.settings_.get(beta)
            self._create_non_slot_variable(
                given if isinstance(given, Operand) else 0.9, f"{beta}_power", first
            )
        super()._create_slots(var_list)

    def apply_(self, gradient: Value, variable: Value, indices: Value = None) -> Value:
        if indices is None:
            return super().apply_(gradient, variable)
        steps = [
            update(self.get_slot(variable, name), "ScatterAdd", "ResourceScatterAdd", indices, gradient)
            for name in self.slot_names_
        ]
        step = emit("Sqrt", steps[-1])
        return group([update(variable, "AssignSub", "AssignSubVariableOp", step), *steps])

    def _finish(self, update_ops: Value, name_scope: Value) -> Value:
        powers = self._get_beta_accumulators()
        with after(update_ops), colocated(powers[0]), internal():
            steps = [update(power, "Assign", "AssignVariableOp", constant(0.9, None)) for power in powers]
        return group([update_ops, steps], name_scope)

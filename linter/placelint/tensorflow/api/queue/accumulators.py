"""Accumulators, which sum the gradients of several replicas on one device."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, Value, get_attribute
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import absent, emit, emit_action, emit_tensor
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operation, Tensor


@models("compat.v1.ConditionalAccumulator")
class ConditionalAccumulator(Model):
    """A resource that sums dense gradients. Its ops run on its device."""

    def __init__(
        self,
        dtype: Value,
        shape: Value = None,
        shared_name: Value = None,
        name: Value = "conditional_accumulator",
        reduction_type: Value = None,
    ) -> None:
        self.dtype, self.dtype_ = dtype, dtype_name(dtype)
        self.accumulator_ref = sketch(
            "ResourceConditionalAccumulator", [], "resource", name, dtype=self.dtype_
        )

    def apply_grad(self, grad: Value, local_step: Value = 0, name: Value = None) -> Operation:
        inputs = [self.accumulator_ref, grad]
        return sketch_action("ResourceAccumulatorApplyGradient", inputs, name, dtype=self.dtype_)

    def take_grad(self, num_required: Value, name: Value = None) -> Tensor:
        op = "ResourceAccumulatorTakeGradient"
        return sketch(op, [self.accumulator_ref], self.dtype_, name, dtype=self.dtype_)

    def set_global_step(self, new_global_step: Value, name: Value = None) -> Operation:
        return sketch_action(
            "ResourceAccumulatorSetGlobalStep", [self.accumulator_ref, new_global_step], name
        )

    def num_accumulated(self, name: Value = None) -> Tensor:
        return sketch("ResourceAccumulatorNumAccumulated", [self.accumulator_ref], "int32", name)


@models("compat.v1.SparseConditionalAccumulator")
class SparseConditionalAccumulator(Model):
    """Sums sparse gradients. It is a reference and no resource, so its ops are colocated with it."""

    def __init__(
        self,
        dtype: Value,
        shape: Value = None,
        shared_name: Value = None,
        name: Value = "sparse_conditional_accumulator",
        reduction_type: Value = None,
    ) -> None:
        self.dtype = dtype
        self.accumulator_ref = emit("SparseConditionalAccumulator", dtype=dtype, name=name)

    def apply_indexed_slices_grad(self, grad: Value, local_step: Value = 0, name: Value = None) -> Operation:
        return self.apply_grad(get_attribute(grad, "indices"), get_attribute(grad, "values"), name=name)

    def apply_grad(
        self,
        grad_indices: Value,
        grad_values: Value,
        grad_shape: Value = None,
        local_step: Value = 0,
        name: Value = None,
    ) -> Operation:
        number = absent("int64")
        inputs = (self.accumulator_ref, number, grad_indices, grad_values, number)
        return emit_action("SparseAccumulatorApplyGradient", *inputs, name=name)

    def take_grad(self, num_required: Value, name: Value = None) -> Value:
        op = "SparseAccumulatorTakeGradient"
        return emit(op, self.accumulator_ref, num_required, dtype=self.dtype, name=name)

    def take_indexed_slices_grad(self, num_required: Value, name: Value = None) -> IndexedSlices:
        indices, values, shape = self.take_grad(num_required, name)
        return IndexedSlices(values, indices, shape)

    def set_global_step(self, new_global_step: Value, name: Value = None) -> Operation:
        return emit_action("AccumulatorSetGlobalStep", self.accumulator_ref, new_global_step, name=name)

    def num_accumulated(self, name: Value = None) -> Tensor:
        return emit_tensor("AccumulatorNumAccumulated", self.accumulator_ref, name=name)

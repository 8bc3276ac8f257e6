"""`SyncReplicasOptimizer`, which gathers each gradient in an accumulator on its variable's device."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, apply, call, get_attribute
from placelint.source import HOLE
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.gradients import is_uncertain
from placelint.tensorflow.api.queue.accumulators import ConditionalAccumulator, SparseConditionalAccumulator
from placelint.tensorflow.api.queue.queues import FIFOQueue, QueueRunner
from placelint.tensorflow.api.train.hooks import SessionRunHook
from placelint.tensorflow.api.train.monitored_session import report_uninitialized_variables
from placelint.tensorflow.api.train.optimizer import Optimizer, pairs_of
from placelint.tensorflow.api.train.slots import is_plain_variable
from placelint.tensorflow.runtime.emitting import emit, opaque
from placelint.tensorflow.runtime.graphs import get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, colocated, named, on_device
from placelint.tensorflow.runtime.state import internal
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operation
from placelint.tensorflow.runtime.variables import make_variable, update


class WrappingOptimizer(Optimizer):
    """An optimizer that leaves gradients and slots to another."""

    _opt: Value

    def compute_gradients(self, /, *arguments: Value, **keywords: Value) -> Value:
        return apply(get_attribute(self._opt, "compute_gradients"), arguments, keywords)

    def apply_gradients(
        self, grads_and_vars: Value, global_step: Value = None, name: Value = None, *_: Value, **__: Value
    ) -> Value:
        return call(get_attribute(self._opt, "apply_gradients"), grads_and_vars, global_step, name)

    def get_slot(self, var: Value, name: Value) -> Value:
        return call(get_attribute(self._opt, "get_slot"), var, name)

    def get_slot_names(self) -> Value:
        return call(get_attribute(self._opt, "get_slot_names"))

    def variables(self) -> Value:
        return call(get_attribute(self._opt, "variables"))


@models("compat.v1.train.SyncReplicasOptimizer")
class SyncReplicasOptimizer(WrappingOptimizer):
    """Applies the gathered gradients, and queues its tokens, on the global step's device."""

    def __init__(
        self,
        opt: Value,
        replicas_to_aggregate: Value,
        total_num_replicas: Value = None,
        variable_averages: Value = None,
        variables_to_average: Value = None,
        use_locking: Value = False,
        name: Value = "sync_replicas",
    ) -> None:
        super().__init__(use_locking, name)
        self._opt, self.averages_, self.averaged_ = opt, variable_averages, variables_to_average

    def apply_gradients(
        self, grads_and_vars: Value, global_step: Value = None, name: Value = None, *_: Value, **__: Value
    ) -> Value:
        self.device_ = global_step.device if is_plain_variable(global_step) else HOLE
        with internal():
            with colocated(emit("NoOp")):
                step = make_variable(
                    initial_value=0,
                    trainable=False,
                    collections=["local_variables"],
                    dtype=get_attribute(global_step, "dtype"),
                    name="sync_rep_local_step",
                )
            self.local_step_init_op = self.chief_init_op = _assign(step, global_step)
            self.ready_for_local_init_op = report_uninitialized_variables(get_collection("variables"))
        with named(self._name):
            pairs = [(_gathered(*pair), pair[1]) for pair in pairs_of(grads_and_vars)]
        with on_device(self.device_), named(None):
            applied = call(get_attribute(self._opt, "apply_gradients"), pairs, global_step)
            with internal():
                self.tokens_ = FIFOQueue(-1, get_attribute(step, "dtype"), name="sync_token_q")
                train_op = _assign(step, self.tokens_.dequeue())
                with after([applied]):
                    refill = self.tokens_.enqueue_many([global_step])
            if self.averages_ is not None:
                refill = call(get_attribute(self.averages_, "apply"), self.averaged_)
            self.runner_ = QueueRunner(self.tokens_, [refill])
        return train_op

    def get_chief_queue_runner(self) -> QueueRunner:
        return self.runner_

    def get_init_tokens_op(self, num_tokens: Value = -1) -> Operation | None:
        with internal():
            return group([])

    def make_session_run_hook(self, is_chief: Value, num_tokens: Value = -1) -> SessionRunHook:
        return SessionRunHook()


def _assign(variable: Value, value: Value) -> Value:
    return update(variable, "Assign", "AssignVariableOp", value)


def _gathered(gradient: Value, variable: Value) -> Value:
    """A gradient after it has passed through an accumulator on its variable's device."""
    if gradient is None or isinstance(variable, Unknown):
        return gradient
    with on_device(get_attribute(variable, "device")), internal():
        if isinstance(gradient, IndexedSlices):
            sparse = SparseConditionalAccumulator(gradient.dtype)
            sparse.apply_indexed_slices_grad(gradient)
            return sparse.take_indexed_slices_grad(1)
        dense = ConditionalAccumulator(get_attribute(variable, "dtype"))
        dense.apply_grad(gradient)
        return opaque(dense.take_grad(1)) if is_uncertain(gradient) else dense.take_grad(1)

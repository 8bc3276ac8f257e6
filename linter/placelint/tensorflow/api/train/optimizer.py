"""The base of the `tf.train` optimizers, with the private methods that subclasses use and override."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from placelint.interpreter.modelling import (
    MORE,
    Imported,
    Model,
    Unknown,
    Value,
    call,
    collect,
    current,
    is_vague,
    more,
    unpack,
)
from placelint.source import HOLE
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.distribute.misuse import applying_gradients
from placelint.tensorflow.api.distribute.reduction_notes import note_gradients
from placelint.tensorflow.api.distribute.reductions import sum_with_nccl
from placelint.tensorflow.api.gradients import GradientTape, gradients, is_uncertain
from placelint.tensorflow.api.train import slots
from placelint.tensorflow.runtime.emitting import (
    as_name,
    convert,
    emit_tensor,
    opaque,
    opaque_op,
)
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_all
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, colocated, init_scope, named
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import make_variable


@models("compat.v1.train.Optimizer")
class Optimizer(Model):
    """Makes each variable's slots and update under `colocate_with` that variable."""

    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)
    _name: Value = HOLE

    def __init__(self, use_locking: Value, name: Value, *_: Value, **__: Value) -> None:
        self._use_locking, self._name = use_locking, name

    @cached_property
    def _slots(self) -> dict[str, dict[Value, Value]]:
        return {}

    @cached_property
    def hidden_(self) -> dict[tuple[Value, object], Value]:
        """The variables that are not slots, such as Adam's powers, by name and graph."""
        return {}

    def get_name(self) -> Value:
        return self._name

    def minimize(
        self,
        loss: Value,
        global_step: Value = None,
        var_list: Value = None,
        gate_gradients: Value = GATE_OP,
        aggregation_method: Value = None,
        colocate_gradients_with_ops: Value = False,
        name: Value = None,
        grad_loss: Value = None,
    ) -> Value:
        pairs = call(
            self.compute_gradients,
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        return call(self.apply_gradients, pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Value,
        var_list: Value = None,
        gate_gradients: Value = GATE_OP,
        aggregation_method: Value = None,
        colocate_gradients_with_ops: Value = False,
        grad_loss: Value = None,
    ) -> Value:
        if callable(loss) and not isinstance(loss, Unknown):
            value = call(loss)
            variables = [more()] if var_list is None else collect(var_list)
            found = GradientTape().gradient(value, variables, grad_loss)
        else:
            variables = get_collection("trainable_variables") if var_list is None else _flat(var_list)
            colocate = bool(colocate_gradients_with_ops)
            found = gradients(loss, variables, grad_loss, colocate_gradients_with_ops=colocate)
        return [pair[1] if pair[1] is MORE else pair for pair in zip(found, variables, strict=True)]

    def apply_gradients(
        self, grads_and_vars: Value, global_step: Value = None, name: Value = None, *_: Value, **__: Value
    ) -> Value:
        with applying_gradients():
            return self.apply_pairs_(grads_and_vars, global_step, name)

    def apply_pairs_(self, grads_and_vars: Value, global_step: Value, name: Value) -> Value:
        pairs = [pair for pair in pairs_of(grads_and_vars) if pair[0] is not None]
        known = [(gradient, variable) for gradient, variable in pairs if slots.is_plain_variable(variable)]
        note_gradients(pairs)
        sum_with_nccl([gradient for gradient, _ in known])
        variables = [variable for _, variable in known]
        updates = []
        if len(known) < len(pairs):
            variables.append(more())
            updates.append(opaque(slots.unknown_variable("a slot"), *(pair[0] for pair in pairs)))
        with init_scope():
            call(self._create_slots, variables)
        with named(name, as_name(self._name, "")) as scope:
            call(self._prepare)
            for gradient, variable in known:
                label = "" if variable.handle_.graph_.is_eager else variable.op.name
                with named(f"update_{label}"), colocated(variable):
                    updates.append(self.update_(gradient, variable))
            done = call(self._finish, updates, scope if global_step is None else "update")
            if global_step is not None:
                with after([done]), colocated(global_step):
                    done = increment(global_step, scope)
        if not runtime().graph.is_eager:
            done = done.op if isinstance(done, Tensor) else done
            add_to_collection("train_op", done)
        return done

    def update_(self, gradient: Value, variable: Value) -> Value:
        """Chooses among the dense and sparse methods, for a reference or a resource variable."""
        if is_uncertain(gradient):
            made: list[Value] = [table.get(variable) for table in self._slots.values()]
            handles = [each.handle_ for each in (variable, *made) if slots.is_plain_variable(each)]
            return opaque_op(*handles, gradient)
        if not isinstance(gradient, IndexedSlices):
            dense = self._resource_apply_dense if variable.is_resource_ else self._apply_dense
            done = call(dense, convert(gradient), variable)
            if variable.constraint is None:
                return done
            with after([done]):
                return variable.assign(call(variable.constraint, variable))
        if variable.is_resource_:
            sparse = self._resource_apply_sparse_duplicate_indices
            return call(sparse, gradient.values, variable, gradient.indices)
        return call(self._apply_sparse_duplicate_indices, gradient, variable)

    def _apply_sparse_duplicate_indices(self, grad: Value, var: Value) -> Value:
        return call(
            self._apply_sparse, IndexedSlices(*_summed(grad.values, grad.indices), grad.dense_shape), var
        )

    def _resource_apply_sparse_duplicate_indices(self, grad: Value, handle: Value, indices: Value) -> Value:
        values, unique = _summed(grad, indices)
        return call(self._resource_apply_sparse, values, handle, unique)

    def _apply_dense(self, grad: Value, var: Value) -> Value:
        return opaque(grad)

    def _apply_sparse(self, grad: Value, var: Value) -> Value:
        return opaque(grad.values)

    def _resource_apply_dense(self, grad: Value, handle: Value) -> Value:
        return opaque(grad)

    def _resource_apply_sparse(self, grad: Value, handle: Value, indices: Value) -> Value:
        return opaque(grad)

    def _create_slots(self, var_list: Value) -> None:
        pass

    def _prepare(self) -> None:
        pass

    def _finish(self, update_ops: Value, name_scope: Value) -> Value:
        return group(update_ops, name_scope)

    def _call_if_callable(self, param: Value) -> Value:
        return call(param) if callable(param) and not isinstance(param, Unknown) else param

    def _assert_valid_dtypes(self, tensors: Value) -> None:
        pass

    def get_slot(self, var: Value, name: Value) -> Value:
        if not slots.is_plain_variable(var) or is_vague(name):
            return Unknown("a slot")
        found = self._slots.get(name, {}).get(var)
        return Unknown("a slot") if found is None and runtime().default_graph.shared.is_open else found

    def get_slot_names(self) -> list[Value]:
        return sorted(self._slots)

    def variables(self) -> list[Value]:
        made = [*self.hidden_.values(), *(slot for table in self._slots.values() for slot in table.values())]
        known = sorted(filter(slots.is_plain_variable, made), key=lambda variable: variable.name)
        return [*known, more()] if runtime().default_graph.shared.is_open else known

    def _slot_dict(self, slot_name: Value) -> dict[Value, Value]:
        return self._slots.setdefault(as_name(slot_name, ""), {})

    def slot_(self, var: Value, slot_name: Value, create: Callable[[], Value]) -> Value:
        table = self._slot_dict(slot_name)
        if var not in table:
            table[var] = create()
        return table[var]

    def _zeros_slot(self, var: Value, slot_name: Value, op_name: Value) -> Value:
        return self.slot_(var, slot_name, lambda: slots.create_zeros_slot(var, op_name))

    def _get_or_make_slot(self, var: Value, val: Value, slot_name: Value, op_name: Value) -> Value:
        return self.slot_(var, slot_name, lambda: slots.create_slot(var, val, op_name))

    def _get_or_make_slot_with_initializer(
        self, var: Value, initializer: Value, shape: Value, dtype: Value, slot_name: Value, op_name: Value
    ) -> Value:
        return self.slot_(
            var,
            slot_name,
            lambda: slots.create_slot_with_initializer(var, initializer, shape, dtype, op_name),
        )

    def _create_non_slot_variable(self, initial_value: Value, name: Value, colocate_with: Value) -> Value:
        key = (name, runtime().outermost)
        if key not in self.hidden_:
            is_resource = colocate_with.is_resource_ if slots.is_plain_variable(colocate_with) else None
            with colocated(colocate_with):
                self.hidden_[key] = make_variable(
                    initial_value=initial_value, name=name, trainable=False, use_resource=is_resource
                )
        return self.hidden_[key]

    def _get_non_slot_variable(self, name: Value, graph: Value = None) -> Value:
        return self.hidden_.get((name, runtime().outermost), Unknown("an optimizer's variable"))


@models("compat.v1.train.Optimizer", subclasses=True)
class _UnknownOptimizer(Optimizer):
    """An optimizer of TensorFlow's whose slots and updates have no model."""

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass

    def apply_gradients(self, /, *arguments: Value, **keywords: Value) -> Value:
        may_have_made_variables()
        callee = Unknown(Imported(f"tensorflow.train.{type(self).__name__}.apply_gradients"))
        return current().library.call_unknown(callee, arguments, keywords)


def _flat(variables: Value) -> list[Value]:
    if isinstance(variables, Unknown):
        return [more()]
    return [part for leaf in leaves(variables) for part in getattr(leaf, "parts_", [leaf])]


def pairs_of(grads_and_vars: Value) -> list[list[Value]]:
    """Each gradient with its variable."""
    return [unpack(pair, 2) for pair in collect(grads_and_vars)]


def _summed(values: Value, indices: Value) -> tuple[Tensor, Tensor]:
    """Sums the rows that share an index."""
    rows, listed = convert(values), convert(indices)
    kind = listed.dtype_
    unique, positions = sketch_all("Unique", [listed], [kind, "int32"], T=kind, out_idx="int32")
    summed = sketch("UnsortedSegmentSum", [rows, positions], rows.dtype_, T=rows.dtype_, Tindices="int32")
    return summed, unique


def increment(step: Value, name: Value = None) -> Value:
    """Adds one to the global step."""
    if slots.is_plain_variable(step):
        return step.assign_add(1, name=name, read_value=False)
    if isinstance(step, Tensor) and step.output_.dtype != step.dtype_:
        return emit_tensor("AssignAdd", step, 1, name=name)
    return opaque()

"""`slot_creator`: the variables that an optimizer or an average keeps beside another one."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import Unknown, Value, get_attribute
from placelint.tensorflow.api.variable_scope import get_variable, variable_scope
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import as_name, constant
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, replacing
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.variables import RefVariable, ResourceVariable


def is_plain_variable(value: Value) -> bool:
    """Whether it is one variable on one device, unlike a strategy's or an unknown one."""
    return type(value) in (RefVariable, ResourceVariable)


def unknown_variable(description: str) -> Unknown:
    """Stands for a variable that was made out of sight, which leaves the collections open."""
    runtime().default_graph.shared.is_open = True
    return Unknown(description)


def zeros(_shape: Value, dtype: Value = None) -> Tensor:
    return constant(None, dtype_name(dtype), "zeros")


def _create(primary: Value, initializer: Value, name: Value, colocate: Value, **options: Value) -> Value:
    if not (is_plain_variable(primary) or isinstance(primary, Tensor)) or isinstance(colocate, Unknown):
        return unknown_variable("a slot")
    prefix = f"{primary.op.name}/{as_name(name, '')}"
    use_resource = None if isinstance(primary, Tensor) else primary.is_resource_
    with (
        variable_scope(None, prefix) as scope,
        replacing(scope, partitioner=None),
        colocated(primary) if colocate else nullcontext(),
    ):
        return get_variable(
            "", initializer=initializer, trainable=False, use_resource=use_resource, **options
        )


@models("python.training.slot_creator.create_slot")
def create_slot(primary: Value, val: Value, name: Value, colocate_with_primary: Value = True) -> Value:
    return _create(primary, val, name, colocate_with_primary)


@models("python.training.slot_creator.create_slot_with_initializer")
def create_slot_with_initializer(
    primary: Value,
    initializer: Value,
    shape: Value,
    dtype: Value,
    name: Value,
    colocate_with_primary: Value = True,
) -> Value:
    return _create(primary, initializer, name, colocate_with_primary, shape=shape, dtype=dtype)


@models("python.training.slot_creator.create_zeros_slot")
def create_zeros_slot(
    primary: Value, name: Value, dtype: Value = None, colocate_with_primary: Value = True
) -> Value:
    if not isinstance(primary, Operand):
        return unknown_variable("a slot")
    dtype = get_attribute(primary, "dtype") if dtype is None else dtype
    return _create(primary, zeros, name, colocate_with_primary, shape=primary.shape, dtype=dtype)

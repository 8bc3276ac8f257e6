"""The functions that assign, scatter into and initialize variables."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Unknown, Value, collect, get_attribute
from placelint.tensorflow.runtime.emitting import emit_tensor, opaque
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import (
    ND_SCATTERS,
    SCATTERS,
    ResourceVariable,
    Variable,
    scatter,
    update,
)


def _assignment(ref_op: str, resource_op: str) -> Callable[..., Value]:
    return lambda ref, value, name=None: update(ref, ref_op, resource_op, value, name=name)


for _suffix in ("", "Add", "Sub"):
    _path = f"compat.v1.assign_{_suffix.lower()}".rstrip("_")
    models(_path)(_assignment(f"Assign{_suffix}", f"Assign{_suffix}VariableOp"))
for _name, _op in (SCATTERS | ND_SCATTERS).items():
    models(f"compat.v1.{_name}")(scatter(_op))


@models("python.ops.resource_variable_ops.is_resource_variable")
def _is_resource_variable(var: Value) -> bool | Unknown:
    return Unknown("a variable's kind") if isinstance(var, Unknown) else isinstance(var, ResourceVariable)


@models("compat.v1.is_variable_initialized")
def _is_variable_initialized(variable: Value) -> Tensor:
    if not isinstance(variable, Variable):
        return opaque(variable, dtype="bool")
    return emit_tensor(
        "VarIsInitializedOp" if variable.is_resource_ else "IsVariableInitialized", variable.handle_
    )


@models("compat.v1.variables_initializer", "compat.v1.initialize_variables")
def variables_initializer(var_list: Value, name: Value = "init") -> Value:
    return api("group")([get_attribute(each, "initializer") for each in collect(var_list)], name=name)


@models("compat.v1.global_variables_initializer", "compat.v1.initialize_all_variables")
def _global_variables_initializer() -> Value:
    return variables_initializer(api("compat.v1.global_variables")())


@models("compat.v1.local_variables_initializer", "compat.v1.initialize_local_variables")
def _local_variables_initializer() -> Value:
    return variables_initializer(api("compat.v1.local_variables")())

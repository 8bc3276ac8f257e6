"""NCCL reductions, whose ops go on the devices of their inputs and have only GPU kernels."""

from __future__ import annotations

from placelint.interpreter.modelling import MORE, Declined, Value, collect
from placelint.tensorflow.runtime.emitting import convert
from placelint.tensorflow.runtime.partial_ops import sketch, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import on_device
from placelint.tensorflow.runtime.tensors import Tensor

_MODULE = "python.ops.nccl_ops"


def _beside(op: str, value: Value) -> Tensor:
    given = convert(value)
    with on_device(given.device):
        return with_dense_gradient(sketch(op, [given], given.dtype_, T=given.dtype_))


@models(*(f"{_MODULE}.all_{name}" for name in ("sum", "prod", "min", "max")))
def _all_reduce(tensors: Value) -> list[Value]:
    return [each if each is MORE else _beside("NcclAllReduce", each) for each in collect(tensors)]


@models(f"{_MODULE}.reduce_sum")
def _reduce_sum(tensors: Value) -> Tensor:
    given = [convert(each) for each in collect(tensors)]
    if not given:
        raise Declined("there is nothing to reduce")
    return with_dense_gradient(sketch("NcclReduce", given, given[0].dtype_, T=given[0].dtype_))


@models(f"{_MODULE}.broadcast")
def _broadcast(tensor: Value) -> Tensor:
    return _beside("NcclBroadcast", tensor)

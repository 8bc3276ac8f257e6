"""The collections of losses. A regularizer's term is what makes an embedding's gradient dense."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Value, is_open
from placelint.tensorflow.api.math_ops import add_n
from placelint.tensorflow.runtime.emitting import as_name, constant, opaque
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.tensors import Tensor

_PACKAGES = ("compat.v1.losses", "contrib.losses", "contrib.slim.losses", "tf_slim.losses")


def _in_losses(name: str) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    return models(*(f"{package}.{name}" for package in _PACKAGES))


def _sum(losses: list[Value], name: str) -> Tensor:
    if is_open(losses):
        return opaque(*losses, dtype="float32")
    return add_n(losses, name) if losses else constant(0.0, "float32")


@_in_losses("add_loss")
def _add_loss(loss: Value, loss_collection: Value = "losses") -> None:
    if loss_collection is not None:
        add_to_collection(loss_collection, loss)


@_in_losses("get_losses")
def _get_losses(scope: Value = None, loss_collection: Value = "losses") -> list[Value]:
    return get_collection(loss_collection, scope)


@_in_losses("get_regularization_losses")
def _get_regularization_losses(scope: Value = None) -> list[Value]:
    return get_collection("regularization_losses", scope)


@_in_losses("get_regularization_loss")
def _get_regularization_loss(scope: Value = None, name: Value = None) -> Tensor:
    return _sum(_get_regularization_losses(scope), as_name(name, "total_regularization_loss"))


@_in_losses("get_total_loss")
def _get_total_loss(
    add_regularization_losses: Value = True, name: Value = None, scope: Value = None
) -> Tensor:
    penalties = _get_regularization_losses(scope) if add_regularization_losses else []
    losses = _get_losses(scope)
    # There must be a loss, so a function that was not followed has added it.
    return _sum([*(losses or [opaque(dtype="float32")]), *penalties], as_name(name, "total_loss"))

"""Slim's training step and loop."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import (
    MORE,
    TensorValue,
    Unknown,
    Value,
    call,
    collect,
    get_attribute,
    unpack,
)
from placelint.libraries.slim.arg_scope import in_slim
from placelint.tensorflow.api.clip import clip_by_norm
from placelint.tensorflow.api.control_flow.dependencies import with_dependencies
from placelint.tensorflow.api.train.global_step import get_or_create_global_step
from placelint.tensorflow.runtime.emitting import convert, emit
from placelint.tensorflow.runtime.graphs import Graph, add_to_collection, get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, named
from placelint.tensorflow.runtime.state import api, internal
from placelint.tensorflow.runtime.tensors import IndexedSlices


def _is_default(argument: Value) -> bool:
    """Slim marks an argument that was left out with 0."""
    return type(argument) is int and argument == 0


@models("contrib.training.create_train_op", "tf_slim.training.training.create_train_op")
def _create_train_op(
    total_loss: Value,
    optimizer: Value,
    global_step: Value = 0,
    update_ops: Value = None,
    variables_to_train: Value = None,
    transform_grads_fn: Value = None,
    summarize_gradients: Value = False,
    colocate_gradients_with_ops: Value = False,
    **_options: Value,
) -> Value:
    step = get_or_create_global_step() if _is_default(global_step) else global_step
    loss = convert(total_loss)
    updates = get_collection("update_ops") if update_ops is None else collect(update_ops)
    if any(each is not MORE for each in updates):
        with after(updates), internal():
            barrier = emit("NoOp", name="update_barrier")
        loss = with_dependencies([barrier], loss)
    variables = get_collection("trainable_variables") if variables_to_train is None else variables_to_train
    pairs = call(
        get_attribute(optimizer, "compute_gradients"),
        loss,
        variables,
        colocate_gradients_with_ops=colocate_gradients_with_ops,
    )
    if transform_grads_fn is not None:
        pairs = call(transform_grads_fn, pairs)
    if summarize_gradients is True:
        _add_gradients_summaries(pairs)
    applied = call(get_attribute(optimizer, "apply_gradients"), pairs, global_step=step)
    with named("train_op"):
        train_op = with_dependencies([applied], loss)
    add_to_collection("train_op", train_op)
    return train_op


@in_slim("add_gradients_summaries", module="learning")
def _add_gradients_summaries(grads_and_vars: Value) -> Unknown:
    for pair in collect(grads_and_vars):
        gradient = None if pair is MORE else unpack(pair, 2)[0]
        if gradient is not None and not isinstance(gradient, Unknown):
            values = gradient.values if isinstance(gradient, IndexedSlices) else gradient
            api("compat.v1.summary.histogram")("gradient", values)
    return Unknown("summaries")


@in_slim("clip_gradient_norms", module="learning")
def _clip_gradient_norms(
    gradients_to_variables: Value, max_norm: Value
) -> list[tuple[Value, Value] | Unknown]:
    def clip(gradient: Value, variable: Value) -> tuple[Value, Value]:
        is_sure = gradient is not None and not isinstance(max_norm, Unknown)
        return clip_by_norm(gradient, max_norm) if is_sure else gradient, variable

    return [pair if pair is MORE else clip(*unpack(pair, 2)) for pair in collect(gradients_to_variables)]


@in_slim("create_train_op", module="learning")
def _create_slim_train_op(clip_gradient_norm: Value = 0, **options: Value) -> Value:
    """Multiplying a gradient changes neither its kind nor where it may go, so that is left out."""

    def clip(pairs: Value) -> list[tuple[Value, Value] | Unknown]:
        return _clip_gradient_norms(pairs, clip_gradient_norm)

    return _create_train_op(**options, transform_grads_fn=None if clip_gradient_norm == 0 else clip)


@in_slim("train", module="learning")
def _train(
    train_op: Value,
    graph: Value = None,
    master: Value = "",
    global_step: Value = None,
    saver: Value = None,
    session_config: Value = None,
) -> Unknown:
    if not isinstance(graph, Unknown):
        with graph.entered_() if isinstance(graph, Graph) else nullcontext():
            if global_step is None:
                get_or_create_global_step()
            if saver is None:
                call(api("compat.v1.train.Saver"))
    api("compat.v1.Session")(master, graph, session_config).run(train_op)
    return Unknown(TensorValue())

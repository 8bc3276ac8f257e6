"""Reads a traced call: the ops in it that some device or XLA lacks, and the variables that it uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import kernels

_SHAPE_OPS = ("Shape", "ShapeN", "Size", "Rank")
_DEVICE_TYPES = ("CPU", "GPU", "XLA_CPU_JIT")


@lru_cache(maxsize=None)
def _kernels() -> dict[tuple[str, str], list[Any]]:
    # XLA registers its kernels when 1.15 lists its devices, or when a later version first compiles.
    tf.config.experimental.list_logical_devices()
    if not tf.__version__.startswith("1."):
        option = "experimental_compile" if tf.__version__.startswith("2.4.") else "jit_compile"
        tf.function(lambda x: x + 1, autograph=False, **{option: True})(tf.constant(1.0))
    found: dict[tuple[str, str], list[Any]] = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        found.setdefault((kernel.op, kernel.device_type), []).append(kernel)
    return found


def _runs_on(op: tf.Operation, device_type: str) -> bool:
    attrs = op.node_def.attr
    registered = _kernels().get((op.type, device_type)) or _kernels().get((op.type, "DEFAULT"), [])
    return any(
        all(
            attrs[each.name].type in each.allowed_values.list.type
            for each in kernel.constraint
            if attrs[each.name].type
        )
        for kernel in registered
    )


def _layout(op: tf.Operation) -> str:
    attrs = op.node_def.attr
    return attrs["data_format"].s.decode() if "data_format" in attrs else ""


class _Traced(Exception):
    """Ends a trace."""


def graph_of(function: Callable[..., None], *specs: tf.TensorSpec) -> Any:
    """Left to finish, `tf.function` would initialize the new variables and trace again."""

    def run(*inputs: tf.Tensor) -> None:
        function(*inputs)
        graphs.append(tf.compat.v1.get_default_graph())
        raise _Traced

    graphs: list[Any] = []
    with suppress(_Traced):
        tf.function(run, autograph=False).get_concrete_function(*specs)
    return graphs[0]


def placeholders(graph: tf.Graph) -> list[tf.Tensor]:
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


def needed_by(results: Any) -> set[tf.Operation]:
    """The ops whose values lead to the results."""
    found: set[tf.Operation] = set()
    pending = [each.op for each in tf.nest.flatten(results) if hasattr(each, "op")]
    while pending:
        op = pending.pop()
        if op not in found:
            found.add(op)
            pending += [each.op for each in op.inputs]
    return found


def fed_by(graph: tf.Graph, inputs: Iterable[tf.Tensor]) -> list[tf.Operation]:
    """The ops that the inputs' values reach, in order. The others may be folded away."""
    found = dict.fromkeys(each.op for each in inputs)
    for op in graph.get_operations():
        if op.type not in _SHAPE_OPS and any(each.op in found for each in op.inputs):
            found[op] = None
    return [op for op in found if op.type != "Placeholder"]


def with_loop_bodies(ops: Iterable[tf.Operation]) -> Iterator[tf.Operation]:
    """Each op, and what a loop among them computes. Keras 2.10 augments a batch one image at a time."""
    for op in ops:
        yield op
        body = getattr(op, "_body_graph", None)
        if body is not None:
            needed = needed_by(body.outputs)
            inside = [each for each in fed_by(body, body.inputs) if each in needed]
            yield from with_loop_bodies(each for each in inside if not each.type.startswith("TensorList"))


def constraining(ops: Iterable[tf.Operation], stage: str) -> Iterator[tuple[Any, ...]]:
    """For each op that cannot run everywhere: its stage, type and attributes, and if it uses a table."""
    for op in ops:
        if _layout(op).startswith("NC") or not all(_runs_on(op, each) for each in _DEVICE_TYPES):
            written = sorted(op.node_def.attr.items())
            attrs = [(name, tf.as_dtype(value.type).name) for name, value in written if value.type]
            attrs += [("data_format", _layout(op))] if _layout(op) else []
            yield ("op", stage, op.type, tuple(attrs), op.type.startswith("LookupTable"))


def is_used(variable: Any, graph: Any, ops: set[tf.Operation]) -> bool:
    """Whether any of a function's ops is the capture of that variable."""
    captures = zip(graph.external_captures, graph.internal_captures)
    return any(outside is variable.handle and inside.op in ops for outside, inside in captures)

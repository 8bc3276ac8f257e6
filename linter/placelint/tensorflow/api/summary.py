"""Summaries. TensorFlow 1's are CPU ops under the open scopes; TensorFlow 2's pin themselves to the CPU."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from placelint.interpreter.modelling import MORE, Model, Unknown, UserFunction, Value, call, collect
from placelint.libraries.namespaces import nothing
from placelint.source import HOLE
from placelint.tensorflow.runtime.emitting import as_name, constant, convert, opaque
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, colocated, named, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor

_NOT_IN_A_TAG = re.compile(rf"[^-/\w.{HOLE}]")


def _summary(op: str, name: Value, value: Value, collections: Value, family: Value = None) -> Tensor:
    """Adds a TensorFlow 1 summary op, and puts it in its collections."""
    if runtime().outermost.is_eager:  # It may then write a TensorFlow 2 summary instead.
        return opaque(dtype="string")
    tag = _NOT_IN_A_TAG.sub("_", as_name(name, op)).lstrip("/")
    with named(tag if family is None else f"{family}/{tag}") as scope:
        label, given = constant(None, "string", "tags", internal=True), convert(value)
        made = sketch(op, [label, given], "string", scope, T=given.dtype_)
    for key in ["summaries"] if collections is None else collect(collections):
        add_to_collection(key, made)
    return made


@models("compat.v1.summary.scalar")
def scalar(name: Value, tensor: Value, collections: Value = None, family: Value = None) -> Tensor:
    return _summary("ScalarSummary", name, tensor, collections, family)


@models("compat.v1.summary.histogram")
def _histogram(name: Value, values: Value, collections: Value = None, family: Value = None) -> Tensor:
    return _summary("HistogramSummary", name, values, collections, family)


@models("contrib.layers.summarize_activation")
def _summarize_activation(op: Value) -> Tensor:
    """The share of zeros that it also records for a ReLU is left out, since that is placed alike."""
    return _histogram(HOLE, op)


def _of_tensor(op: str) -> Callable[..., Tensor]:
    return lambda name, tensor, collections=None, family=None: _summary(op, name, tensor, collections, family)


models("compat.v1.summary.image")(_of_tensor("ImageSummary"))
models("compat.v1.summary.audio")(_of_tensor("AudioSummaryV2"))
models("compat.v1.summary.text", "compat.v1.summary.tensor_summary")(_of_tensor("TensorSummaryV2"))


@models("compat.v1.summary.merge")
def _merge(inputs: Value, collections: Value = None, name: Value = None) -> Tensor:
    if runtime().graph.is_eager:
        return opaque(dtype="string")
    with named(name, "Merge"):
        parts = [convert(each, "string") for each in collect(inputs) if each is not MORE]
        merged = sketch("MergeSummary", parts, "string", name)
    for key in () if collections is None else collect(collections):
        add_to_collection(key, merged)
    return merged


@models("compat.v1.summary.merge_all")
def _merge_all(key: Value = "summaries", scope: Value = None, name: Value = None) -> Tensor | Unknown | None:
    found = get_collection(key, scope)
    if all(each is MORE for each in found):
        return Unknown("merged summaries") if found else None
    return _merge(found, name=name)


@models("compat.v1.summary.FileWriter", "compat.v2.summary.SummaryWriter")
class Writer(Model):
    """A summary writer of either version. One that writes to a file is a resource on the CPU."""

    resource_: Tensor | None = None

    __init__ = add_summary = add_graph = add_meta_graph = add_event = add_session_log = nothing
    add_run_metadata = init = flush = close = reopen = nothing

    def as_default(self, step: Value = None) -> Scope:
        return Scope(self.as_default_)

    @contextmanager
    def as_default_(self) -> Iterator[Writer]:
        """Leaving the scope flushes. A write inside it already has the same effect on a compiled function."""
        graph = runtime().graph
        start = len(graph.nodes)
        with _recording(writer=self):
            yield self
        is_first_use = graph.is_function and all(node.op != "WriteSummary" for node in graph.nodes[start:])
        if is_first_use and self.resource_ is not None:
            with _on_host():
                sketch_action("FlushSummaryWriter", [self.resource_])

    def set_as_default(self, step: Value = None) -> None:
        runtime().state(_Recording).writer = self

    def __enter__(self) -> Writer:
        return self

    __exit__ = nothing


class _Recording:
    """The default writer, and the condition of the innermost `record_if`."""

    writer: Writer | None = None
    condition: Value = True


@contextmanager
def _recording(**changes: Value) -> Iterator[None]:
    recording = runtime().state(_Recording)
    before = {name: getattr(recording, name) for name in changes}
    vars(recording).update(changes)
    try:
        yield
    finally:
        vars(recording).update(before)


@contextmanager
def _on_host() -> Iterator[None]:
    with internal(), colocated(None, True), on_device(None), on_device("/cpu:0"):
        yield


@models("compat.v2.summary.create_noop_writer", "contrib.summary.create_file_writer")
def _create_idle_writer() -> Writer:
    writer: Writer = Writer()
    return writer


@models("compat.v2.summary.create_file_writer")
def _create_file_writer() -> Writer:
    writer = _create_idle_writer()
    if runtime().graph.is_eager:
        with _on_host():
            writer.resource_ = sketch("SummaryWriter", [], "resource")
    return writer


@models(*(f"compat.v2.summary.{name}" for name in ("scalar", "write", "histogram", "image", "audio", "text")))
def _write_tensor(name: Value = None, data: Value = None, tensor: Value = None) -> Unknown:
    """In a function, the op that writes is kept, because XLA cannot compile it."""
    recording = runtime().state(_Recording)
    resource = None if recording.writer is None else recording.writer.resource_
    if runtime().graph.is_function and resource is not None and _may_record(recording.condition):
        with _on_host():
            sketch_action("WriteSummary", [resource, opaque(data, tensor)])
    return _write()


def _may_record(condition: Value) -> bool:
    """A tensor makes a `cond`, which holds the op whichever way it goes."""
    value = call(condition) if isinstance(condition, UserFunction) else condition
    if isinstance(value, Tensor):
        return value.constant_ is not False
    return isinstance(value, Operand) or bool(value)


@models(
    *(f"compat.v2.summary.{name}" for name in ("flush", "trace_on", "trace_export")),
    *(f"compat.v2.summary.experimental.{name}" for name in ("set_step", "write_raw_pb")),
    *(f"contrib.summary.{name}" for name in ("scalar", "histogram", "image", "audio", "generic")),
)
def _write() -> Unknown:
    """A TensorFlow 2 summary. Its ops pin themselves to the CPU, so they are left out."""
    for use in runtime().open_scopes:
        use.is_opaque = True
    return Unknown("whether a summary was written")


@models("compat.v2.summary.record_if")
def _record_if(condition: Value) -> Scope:
    return Scope(lambda: _recording(condition=condition))


@models(
    *(f"contrib.summary.{when}_record_summaries" for when in ("always", "never")),
    "contrib.summary.record_summaries_every_n_global_steps",
)
def _record_sometimes() -> Scope:
    return Scope(nullcontext)

"""Summaries. TensorFlow 1's are CPU ops under the open scopes; TensorFlow 2's pin themselves to the CPU."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import nullcontext

from placelint.interpreter.modelling import MORE, Model, Unknown, Value, collect
from placelint.libraries.namespaces import nothing
from placelint.source import HOLE
from placelint.tensorflow.runtime.emitting import as_name, constant, convert, opaque
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, named
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor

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
    """A summary writer of either version. Nothing that it does bears on placement."""

    __init__ = add_summary = add_graph = add_meta_graph = add_event = add_session_log = nothing
    add_run_metadata = init = flush = close = reopen = set_as_default = nothing

    def as_default(self, step: Value = None) -> Scope:
        return Scope(lambda: nullcontext(self))

    def __enter__(self) -> Writer:
        return self

    __exit__ = nothing


@models(
    *(f"compat.v2.summary.{name}" for name in ("create_file_writer", "create_noop_writer")),
    "contrib.summary.create_file_writer",
)
def _create_writer() -> Writer:
    writer: Writer = Writer()
    return writer


@models(
    *(f"compat.v2.summary.{name}" for name in ("scalar", "write", "flush", "trace_on", "trace_export")),
    *(f"compat.v2.summary.experimental.{name}" for name in ("set_step", "write_raw_pb")),
    *(f"compat.v2.summary.{name}" for name in ("histogram", "image", "audio", "text")),
    *(f"contrib.summary.{name}" for name in ("scalar", "histogram", "image", "audio", "generic")),
)
def _write() -> Unknown:
    """A TensorFlow 2 summary. Its ops pin themselves to the CPU, so they are left out."""
    for use in runtime().open_scopes:
        use.is_opaque = True
    return Unknown("whether a summary was written")


@models(
    "compat.v2.summary.record_if",
    *(f"contrib.summary.{when}_record_summaries" for when in ("always", "never")),
    "contrib.summary.record_summaries_every_n_global_steps",
)
def _record_if() -> Scope:
    return Scope(nullcontext)

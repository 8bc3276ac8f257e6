"""Embedding lookups, which run beside their table, and the sampled losses that use them."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value
from placelint.tensorflow.api.array_ops import gather, identity
from placelint.tensorflow.api.clip import clip_by_norm
from placelint.tensorflow.api.partitioned_variables import PartitionedVariable
from placelint.tensorflow.runtime.emitting import captured, convert, dtype_of, emit, opaque
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_all, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Tensor
from placelint.tensorflow.runtime.variables import ResourceVariable, Variable

_COMBINERS = {None: "Mean", "mean": "Mean", "sqrtn": "SqrtN"}


def _shards(params: Value) -> list[Value] | None:
    """The parts of a table, or None if any is unknown."""
    parts = list(params) if isinstance(params, PartitionedVariable | list) else [params]
    if not parts or any(isinstance(part, Unknown) for part in parts):
        return None
    if any(isinstance(part, Operand) and not isinstance(part, Tensor | Variable) for part in parts):
        return None
    return [part if isinstance(part, ResourceVariable) else convert(part, name="params") for part in parts]


def _rows(shard: Value, ids: Tensor, name: Value = None) -> Tensor:
    uses_capture = runtime().graph.is_function and runtime().behaviour.lookups_colocate_with_capture
    is_captured = uses_capture and isinstance(shard, ResourceVariable)
    with colocated(captured(shard.handle_) if is_captured else shard):
        return gather(shard, ids, name)


@models("nn.embedding_lookup")
def embedding_lookup(
    params: Value, ids: Value, name: Value = None, max_norm: Value = None
) -> Tensor | IndexedSlices:
    """Gathers beside each shard, and joins the rows under the open scopes."""
    with named(name, "embedding_lookup") as scope:
        shards = _shards(params)
        if shards is None:
            return opaque(params, ids, dtype=dtype_of(params))
        wanted = convert(ids, name="ids")
        if len(shards) == 1:
            rows = identity(_rows(shards[0], wanted, scope))
        else:
            rows = _stitched(shards, wanted, scope)
        return rows if max_norm is None else clip_by_norm(rows, max_norm)


def _stitched(shards: list[Value], ids: Tensor, name: str) -> Tensor:
    with internal():
        split = sketch_all("DynamicPartition", [ids], [ids.dtype_] * len(shards), T=ids.dtype_)
        positions = sketch("DynamicPartition", [ids], "int32", T="int32")
        parts = [_rows(shard, own) for shard, own in zip(shards, split, strict=True)]
    dtype = dtype_of(parts)
    return with_dense_gradient(sketch("ParallelDynamicStitch", [positions, *parts], dtype, name, T=dtype))


@models("nn.embedding_lookup_sparse")
def embedding_lookup_sparse(
    params: Value,
    sp_ids: Value,
    sp_weights: Value = None,
    name: Value = None,
    allow_fast_lookup: Value = False,
    combiner: Value = "sum",
) -> Tensor:
    if allow_fast_lookup is not False:
        return opaque(params, sp_ids, dtype=dtype_of(params))
    with named(name, "embedding_lookup_sparse") as scope:
        ids = convert(getattr(sp_ids, "values", Unknown("ids")), "int64")
        rows = embedding_lookup(params, ids)
        dtype = rows.dtype_
        combined = _COMBINERS.get(combiner, "Sum") if isinstance(combiner, str | None) else "Sum"
        op = f"SparseSegment{combined}" if sp_weights is None else "SegmentSum"
        is_sure = not isinstance(sp_weights, Unknown) and dtype == "float32"
        return with_dense_gradient(sketch(op, [rows], dtype, scope, sure=is_sure, T=dtype))


@models("nn.safe_embedding_lookup_sparse")
def _safe_embedding_lookup_sparse(
    embedding_weights: Value, sparse_ids: Value, name: Value = None, allow_fast_lookup: Value = False
) -> Tensor:
    with named(name, "embedding_lookup"):
        sketch("SparseFillEmptyRows", [], "int64", T="int64")
        return embedding_lookup_sparse(
            embedding_weights, sparse_ids, Unknown("weights"), None, allow_fast_lookup
        )


@models("nn.nce_loss", "nn.sampled_softmax_loss")
def _sampled_loss(
    weights: Value,
    biases: Value,
    labels: Value,
    inputs: Value,
    sampled_values: Value,
    remove_accidental_hits: Value,
    name: Value,
) -> Tensor:
    """Unless candidates are given, it draws them with an op that only a CPU has."""
    with named(name, "sampled_loss") as scope:
        ids = sketch("Reshape", [labels], "int64", T="int64")
        if sampled_values is None:
            ids = sketch("LogUniformCandidateSampler", [ids], "int64")
        rows, offsets = embedding_lookup(weights, ids), embedding_lookup(biases, ids)
        if remove_accidental_hits is True:
            sketch("ComputeAccidentalHits", [ids], "int32")
        logits = emit("MatMul", inputs, rows)
        return with_dense_gradient(sketch("Add", [logits, offsets], logits.dtype_, scope, T=logits.dtype_))

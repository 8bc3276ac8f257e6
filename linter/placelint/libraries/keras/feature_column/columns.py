"""Feature columns: the ops with which each kind turns a feature into ids or numbers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

from placelint.interpreter.modelling import (
    Model,
    Unknown,
    Value,
    call,
    is_open,
    is_vague,
    library_result,
    sources_of,
)
from placelint.libraries.keras.generations import generation_of
from placelint.tensorflow.api.lookup import KeyValueTensorInitializer, StaticHashTable
from placelint.tensorflow.api.sparse import SparseTensor
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import absent, opaque, opaque_op
from placelint.tensorflow.runtime.partial_ops import sketch, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import init_scope
from placelint.tensorflow.runtime.state import api, internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor


@dataclass
class ColumnInputs:
    """What the columns draw on in one call of a layer."""

    features: Value
    weights_of: Callable[[EmbeddingColumn], Value]
    tables: dict[Column, StaticHashTable] = field(default_factory=dict)
    normalized: dict[Column, Value] = field(default_factory=dict)

    def feature(self, key: str) -> Value:
        found = dict.get(self.features, key) if isinstance(self.features, dict) else None
        return Unknown("a feature", sources_of([self.features])) if found is None else found


class Column(Model):
    """Any feature column."""

    name: str


class DenseColumn(Column):
    """A column that gives numbers, which a network can take as they are."""

    def dense_(self, inputs: ColumnInputs) -> Tensor:
        raise NotImplementedError


class CategoricalColumn(Column):
    """A column that gives ids. By itself it is `categorical_column_with_identity`."""

    def __init__(self, name: str, buckets: Value = None) -> None:
        self.name = name
        self.num_buckets = Unknown("a number of buckets") if buckets is None else buckets

    def ids_(self, inputs: ColumnInputs) -> Tensor:
        return absent("int64")

    def sparse_(self, inputs: ColumnInputs) -> SparseTensor:
        return SparseTensor(absent("int64"), self.ids_(inputs), absent("int64"))

    def looked_up_(self, weights: Value, inputs: ColumnInputs, name: str, *, is_safe: bool = True) -> Tensor:
        lookup = api(f"compat.v1.nn.{'safe_' if is_safe else ''}embedding_lookup_sparse")
        rows: Tensor = lookup(weights, self.sparse_(inputs), Unknown("weights"), name=name)
        return rows


class _Numeric(DenseColumn):
    """`numeric_column`: the feature, after the user's `normalizer_fn`."""

    def __init__(self, key: str, normalizer: Value) -> None:
        self.name = self.key = key
        self.normalizer_fn = normalizer

    def dense_(self, inputs: ColumnInputs) -> Tensor:
        if self not in inputs.normalized:
            given = inputs.feature(self.key)
            inputs.normalized[self] = given if self.normalizer_fn is None else call(self.normalizer_fn, given)
        with internal():
            return with_dense_gradient(sketch("Reshape", [inputs.normalized[self]], "float32", T="float32"))


class _Bucketized(CategoricalColumn, DenseColumn):
    """`bucketized_column`: the range in which a number lies, as an id or one-hot."""

    def __init__(self, source: _Numeric) -> None:
        super().__init__(f"{source.name}_bucketized")
        self.source_column = source

    def ids_(self, inputs: ColumnInputs) -> Tensor:
        buckets = sketch("Bucketize", [self.source_column.dense_(inputs)], "int32", T="float32")
        return sketch("Cast", [buckets], "int64", SrcT="int32", DstT="int64")

    def dense_(self, inputs: ColumnInputs) -> Tensor:
        return _one_hot(self.ids_(inputs))


class _Hashed(CategoricalColumn):
    """`categorical_column_with_hash_bucket`, which hashes strings."""

    def ids_(self, inputs: ColumnInputs) -> Tensor:
        return sketch("StringToHashBucketFast", [opaque(inputs.feature(self.name))], "int64", "lookup")


class _Vocabulary(CategoricalColumn):
    """A column that looks its ids up in a hash table, made at its first use."""

    def ids_(self, inputs: ColumnInputs) -> Tensor:
        if self not in inputs.tables:
            with (
                init_scope()
                if generation_of(runtime().version, "tensorflow.").keeps_lookup_tables
                else nullcontext()
            ):
                entries = KeyValueTensorInitializer(absent("string"), absent("int64"))
                inputs.tables[self] = StaticHashTable(entries, -1, f"{self.name}_lookup/hash_table")
        ids: Tensor = inputs.tables[self].lookup(opaque(inputs.feature(self.name)))
        return ids


class _Crossed(CategoricalColumn):
    """`crossed_column`: a hash of several features together."""

    def __init__(self, keys: list[str | CategoricalColumn], buckets: Value) -> None:
        self.leaves_: list[str | CategoricalColumn] = [
            leaf for key in keys for leaf in (key.leaves_ if isinstance(key, _Crossed) else [key])
        ]
        names = (leaf if isinstance(leaf, str) else leaf.name for leaf in self.leaves_)
        super().__init__("_X_".join(sorted(names)), buckets)

    def ids_(self, inputs: ColumnInputs) -> Tensor:
        crossed = [
            opaque(inputs.feature(leaf)) if isinstance(leaf, str) else leaf.ids_(inputs)
            for leaf in self.leaves_
        ]
        return sketch("SparseCross", crossed, "int64", out_type="int64", internal_type="int64")


class _Weighted(CategoricalColumn):
    """`weighted_categorical_column`: another column's ids, each with a weight."""

    def __init__(self, column: CategoricalColumn, key: str) -> None:
        super().__init__(f"{column.name}_weighted_by_{key}", column.num_buckets)
        self.categorical_column = column

    def ids_(self, inputs: ColumnInputs) -> Tensor:
        return self.categorical_column.ids_(inputs)


class _Indicator(DenseColumn):
    """`indicator_column`: another column's ids, one-hot."""

    def __init__(self, column: CategoricalColumn) -> None:
        self.name, self.categorical_column = f"{column.name}_indicator", column

    def dense_(self, inputs: ColumnInputs) -> Tensor:
        ids = self.categorical_column.sparse_(inputs)
        if isinstance(self.categorical_column, _Weighted):
            return opaque_op(ids.values, dtype="float32")
        return _one_hot(api("sparse.to_dense")(ids))


class EmbeddingColumn(DenseColumn):
    """`embedding_column`: rows of a table that belongs to the layer, picked by another column's ids."""

    def __init__(self, column: CategoricalColumn, dimension: Value, options: dict[str, Value]) -> None:
        self.name, self.categorical_column, self.dimension = f"{column.name}_embedding", column, dimension
        given = options["initializer"]
        self.initializer = api("compat.v1.truncated_normal_initializer")() if given is None else given
        self.trainable = options["trainable"]
        self.is_safe_ = options.get("use_safe_embedding_lookup", True) is True

    def weight_options_(self, trainable: Value) -> dict[str, Value]:
        """What describes the table, in a layer that is `trainable` or not."""
        return {
            "name": "embedding_weights",
            "shape": (self.categorical_column.num_buckets, self.dimension),
            "dtype": dtype_object("float32"),
            "initializer": self.initializer,
            "trainable": self.trainable if trainable is True else trainable,
        }

    def dense_(self, inputs: ColumnInputs) -> Tensor:
        weights, name = inputs.weights_of(self), f"{self.name}_weights"
        return self.categorical_column.looked_up_(weights, inputs, name, is_safe=self.is_safe_)


def _one_hot(ids: Tensor) -> Tensor:
    return sketch("OneHot", [ids], "float32", "one_hot", T="float32", TI="int64")


def _is_key(key: Value) -> bool:
    return isinstance(key, str) and not is_vague(key)


def _unknown() -> Unknown:
    return library_result("tensorflow.feature_column.column")


@models("feature_column.numeric_column")
def _numeric_column(key: Value, normalizer_fn: Value) -> Column | Unknown:
    return _Numeric(key, normalizer_fn) if _is_key(key) else _unknown()


@models("feature_column.bucketized_column")
def _bucketized_column(source_column: Value) -> Column | Unknown:
    return _Bucketized(source_column) if isinstance(source_column, _Numeric) else _unknown()


@models("feature_column.categorical_column_with_hash_bucket")
def _hash_bucket_column(key: Value, hash_bucket_size: Value) -> Column | Unknown:
    return _Hashed(key, hash_bucket_size) if _is_key(key) else _unknown()


@models("feature_column.categorical_column_with_identity")
def _identity_column(key: Value, num_buckets: Value) -> Column | Unknown:
    return CategoricalColumn(key, num_buckets) if _is_key(key) else _unknown()


@models(
    "feature_column.categorical_column_with_vocabulary_list",
    "feature_column.categorical_column_with_vocabulary_file",
)
def _vocabulary_column(key: Value) -> Column | Unknown:
    return _Vocabulary(key) if _is_key(key) else _unknown()


@models("feature_column.crossed_column")
def _crossed_column(keys: Value, hash_bucket_size: Value) -> Column | Unknown:
    is_listed = isinstance(keys, list | tuple) and not is_open(keys)
    if is_listed and all(_is_key(key) or isinstance(key, CategoricalColumn) for key in keys):
        return _Crossed(list(keys), hash_bucket_size)
    return _unknown()


@models("feature_column.weighted_categorical_column")
def _weighted_column(categorical_column: Value, weight_feature_key: Value) -> Column | Unknown:
    is_known = isinstance(categorical_column, CategoricalColumn) and _is_key(weight_feature_key)
    return _Weighted(categorical_column, weight_feature_key) if is_known else _unknown()


@models("feature_column.indicator_column")
def _indicator_column(categorical_column: Value) -> Column | Unknown:
    return _Indicator(categorical_column) if isinstance(categorical_column, CategoricalColumn) else _unknown()


@models("feature_column.embedding_column")
def _embedding_column(categorical_column: Value, dimension: Value, **options: Value) -> Column | Unknown:
    is_known = isinstance(categorical_column, CategoricalColumn)
    return EmbeddingColumn(categorical_column, dimension, options) if is_known else _unknown()

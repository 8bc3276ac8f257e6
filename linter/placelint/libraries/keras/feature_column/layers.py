"""`input_layer`, `linear_model` and `DenseFeatures`, which make the variables of feature columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

from placelint.interpreter.modelling import Declined, Imported, Unknown, Value, call, is_open, more
from placelint.libraries.keras.feature_column.columns import (
    CategoricalColumn,
    Column,
    ColumnInputs,
    DenseColumn,
    EmbeddingColumn,
)
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer import Layer
from placelint.tensorflow.api.lookup import StaticHashTable
from placelint.tensorflow.api.variable_scope import get_variable, variable_scope
from placelint.tensorflow.runtime.emitting import emit
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import api
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import Variable

_Column = TypeVar("_Column", bound=Column)


def _in_order(columns: Value, kind: type[_Column]) -> list[_Column]:
    """The columns by name, or none unless all are known."""
    listed = [columns] if isinstance(columns, Column) else columns
    if not isinstance(listed, list | tuple | set) or is_open(listed):
        return []
    if not all(isinstance(column, kind) for column in listed):
        return []
    return sorted(listed, key=lambda column: column.name)


def _unfollowed(name: str, *arguments: Value) -> Value:
    may_have_made_variables()
    return call(Unknown(Imported(f"tensorflow.feature_column.{name}")), *arguments)


def _getter(collections: Value) -> Callable[..., Value]:
    given = list(collections) if isinstance(collections, list | tuple | set) else [collections]
    if not all(isinstance(key, Hashable) for key in given):
        raise Declined("the collections are not a list of keys")
    keys = dict.fromkeys([*(key for key in given if key is not None), "variables", "model_variables"])
    return partial(get_variable, collections=list(keys))


def _joined(outputs: list[Tensor]) -> Tensor:
    joined: Tensor = emit("ConcatV2", outputs, 1, name="concat")
    return joined


@models("compat.v1.feature_column.input_layer")
def _input_layer(
    features: Value,
    feature_columns: Value,
    weight_collections: Value,
    trainable: Value,
    cols_to_vars: Value,
    cols_to_output_tensors: Value,
) -> Value:
    columns = _in_order(feature_columns, DenseColumn)
    if not columns or cols_to_vars is not None or cols_to_output_tensors is not None:
        return _unfollowed("input_layer", features, cols_to_vars, cols_to_output_tensors)
    get = _getter(weight_collections)
    inputs = ColumnInputs(features, lambda column: get(**column.weight_options_(trainable)))
    outputs = []
    with variable_scope(None, "input_layer"):
        for column in columns:
            with variable_scope(None, column.name):
                outputs.append(column.dense_(inputs))
        return _joined(outputs)


def _claimed(name: str) -> str:
    """Uses up a scope's name, as TensorFlow does to name a layer."""
    with variable_scope(None, name) as scope:
        claimed: str = scope.name.rpartition("/")[2]
    return claimed


@models("compat.v1.feature_column.linear_model")
def _linear_model(
    features: Value,
    feature_columns: Value,
    units: Value,
    weight_collections: Value,
    trainable: Value,
    cols_to_vars: Value,
) -> Value:
    columns = _in_order(feature_columns, Column)
    if not columns or cols_to_vars is not None:
        return _unfollowed("linear_model", features, cols_to_vars)
    get = _getter(weight_collections)
    inputs = ColumnInputs(features, lambda column: get(**column.weight_options_(trainable)))
    zeros = partial(get, initializer=api("compat.v1.zeros_initializer")(), trainable=trainable)
    model = _claimed("linear_model")
    layers = {_claimed(column.name): column for column in columns}
    sums = []
    with variable_scope(model):
        for name, column in sorted(layers.items()):
            with variable_scope(None, name):
                if isinstance(column, CategoricalColumn):
                    weights = zeros("weights", shape=(column.num_buckets, units))
                    sums.append(column.looked_up_(weights, inputs, "weighted_sum"))
                elif isinstance(column, DenseColumn):
                    weights = zeros("weights", shape=(Unknown("a column's width"), units))
                    sums.append(emit("MatMul", column.dense_(inputs), weights, name="weighted_sum"))
        total = emit("AddN", sums, name="weighted_sum_no_bias")
        return emit("BiasAdd", total, zeros("bias_weights", shape=(units,)), name="weighted_sum")


@in_keras("layers.DenseFeatures", subclasses=True)
class DenseFeatures(Layer):
    """The layer that joins the outputs of dense columns, and owns their embedding tables."""

    def set_up_(self) -> None:
        is_partitioned = self.option_("partitioner") is not None
        self.columns_ = [] if is_partitioned else _in_order(self.option_("feature_columns"), DenseColumn)
        self.has_unseen_weights_ = not self.columns_
        self.is_lazy_ = any(isinstance(column, EmbeddingColumn) for column in self.columns_)
        self.embeddings_: dict[Column, Value] = {}
        self.tables_: dict[Column, StaticHashTable] = {}

    def make_weights_(self) -> None:
        for column in self.columns_:
            if isinstance(column, EmbeddingColumn):
                self.embeddings_[column] = self.embedding_(column)

    def embedding_(self, column: EmbeddingColumn) -> Value:
        options = column.weight_options_(self.trainable)
        if "_v2." in self.origin_[1]:
            with named(column.name):
                return self.weight_(**options)
        with variable_scope(f"{self.name_}/{column.name}", auxiliary_name_scope=False):
            weights = get_variable(**options, use_resource=True)
        self.made_ = [*self.made_, weights if isinstance(weights, Variable) else more()]
        return weights

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        features = keywords.pop("features", inputs)
        if not self.columns_ or any(each is not None for each in (*arguments, *keywords.values())):
            return _unfollowed("DenseFeatures", features, *arguments, *keywords.values())
        tables = self.tables_ if self.generation_.keeps_lookup_tables else {}
        given = ColumnInputs(
            features, lambda column: self.embeddings_.get(column, Unknown("a variable")), tables
        )
        outputs = []
        for column in self.columns_:
            with named(column.name):
                outputs.append(column.dense_(given))
        return _joined(outputs)

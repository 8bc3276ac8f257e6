"""`tf.metrics`, each of which keeps its running totals in local variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from placelint.interpreter.modelling import Value, collect
from placelint.tensorflow.api.variable_scope import variable_scope
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import constant, convert, emit_tensor
from placelint.tensorflow.runtime.graphs import add_to_collection
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import internal
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import make_variable, update


class _MetricLayout(NamedTuple):
    """What one function of `tf.metrics` makes: its default scope and the names of its variables."""

    scope: str
    variables: tuple[str, ...]
    dtype: str = "float32"
    has_assertion: bool = False  # Its message is a string constant, which a GPU cannot hold.


_MEAN = ("total", "count")
_OUTCOMES = ("true_positives", "false_negatives", "true_negatives", "false_positives")
_METRICS = {
    **{
        name: _MetricLayout(name, _MEAN)
        for name in (
            *("accuracy", "mean", "mean_absolute_error", "mean_cosine_distance", "mean_relative_error"),
            *("mean_squared_error", "root_mean_squared_error"),
        )
    },
    **{name: _MetricLayout(name, ("count",)) for name in _OUTCOMES},
    **{f"{name}_at_thresholds": _MetricLayout(name, (name,), has_assertion=True) for name in _OUTCOMES},
    **{
        name: _MetricLayout(name, _OUTCOMES, has_assertion=True)
        for name in ("auc", "sensitivity_at_specificity", "specificity_at_sensitivity")
    },
    "mean_iou": _MetricLayout("mean_iou", ("total_confusion_matrix",), "float64", has_assertion=True),
    "mean_per_class_accuracy": _MetricLayout("mean_accuracy", _MEAN),
    "mean_tensor": _MetricLayout("mean", ("total_tensor", "count_tensor")),
    "percentage_below": _MetricLayout("percentage_below_threshold", _MEAN),
}
_MISSES = {"precision": "false_positive", "recall": "false_negative"}
for _name, _miss in _MISSES.items():
    _METRICS[_name] = _MetricLayout(_name, ("true_positives/count", f"{_miss}s/count"))
    _scope = f"{_name}_at_thresholds"
    _METRICS[_scope] = _MetricLayout(_scope, ("true_positives", f"{_miss}s"), has_assertion=True)


def _measure(metric: _MetricLayout, options: dict[str, Value]) -> tuple[Tensor, Tensor]:
    """Returns the metric's value, and the op that updates it."""
    dtype = metric.dtype
    with internal():
        given = [convert(options[name]) for name in ("values", "labels", "predictions") if name in options]
        if metric.has_assertion:
            constant(None, "string", "Assert/Const")
        totals = [
            make_variable(
                initial_value=lambda: constant(None, dtype, "zeros"),
                name=name,
                dtype=dtype_object(dtype),
                trainable=False,
                collections=["local_variables", "metric_variables"],
            )
            for name in metric.variables
        ]
        amount = sketch("Sum", given, dtype, T=dtype, Tidx="int32")
        updated = [update(total, "AssignAdd", "AssignAddVariableOp", amount) for total in totals]
    results = emit_tensor("AddN", totals, name="value"), emit_tensor("AddN", updated, name="update_op")
    for result, keys in zip(results, ("metrics_collections", "updates_collections"), strict=True):
        for key in collect(options.get(keys) or ()):
            add_to_collection(key, result)
    return results


def _streaming(metric: _MetricLayout) -> Callable[..., tuple[Tensor, Tensor]]:
    def measure(name: Value = None, **options: Value) -> tuple[Tensor, Tensor]:
        with variable_scope(name, metric.scope):
            return _measure(metric, options)

    return measure


def _ranking(kind: str) -> Callable[..., tuple[Tensor, Tensor]]:
    """Precision or recall at k, which compares sets with an op that only a CPU has."""

    def measure(
        name: Value = None, k: Value = None, class_id: Value = None, **options: Value
    ) -> tuple[Tensor, Tensor]:
        suffix = f"_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")
        counted = (f"true_positive{suffix}", f"{_MISSES[kind]}{suffix}")
        with named(name, kind + suffix):
            with internal():
                sketch("DenseToDenseSetOperation", [], "int64", T="int64")
            return _measure(_MetricLayout(kind, counted, "float64"), options)

    return measure


for _name, _metric in _METRICS.items():
    models(f"compat.v1.metrics.{_name}")(_streaming(_metric))
for _name in _MISSES:
    models(f"compat.v1.metrics.{_name}_at_k", f"compat.v1.metrics.{_name}_at_top_k")(_ranking(_name))

"""Observes what `compile` is given: losses, metrics and optimizers."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from keras_facts import Arguments, Facts, record, usual_arguments
from keras_graphs import constraining, fed_by, graph_of, is_used, placeholders
from keras_layers import weight_path

_NAME = "probe"
_WEIGHT = "target"


def _traced(function: Callable[..., Any], *shapes: tuple[int, ...]) -> Any:
    return graph_of(function, *map(tf.TensorSpec, shapes))


def _comparison_ops(function: Callable[..., Any]) -> Facts:
    """The ops that compare labels with predictions, whichever shapes of those are accepted."""
    accepted = []
    for labels, predictions in (((4, 2), (4, 2)), ((4,), (4, 2)), ((4, 2), (4, 3, 5))):
        try:
            graph = _traced(function, labels, predictions)
        except Exception:  # Keras refuses shapes with errors of every class.
            continue
        accepted.append(
            list(dict.fromkeys(constraining(fed_by(graph, placeholders(graph)[:2]), "inference")))
        )
        if not accepted[-1]:
            break
    return [fact for fact in accepted[0] if all(fact in each for each in accepted)] if accepted else []


def _loss(cls: type, arguments: Arguments) -> Facts:
    return _comparison_ops(cls(**arguments))


def _metric(cls: type, arguments: Arguments) -> Facts:
    metric = cls(name=_NAME, **arguments)
    early = {id(each) for each in metric.variables}
    facts = _comparison_ops(metric.update_state)
    for each in metric.variables:
        stage = "constructor" if id(each) in early else "build"
        attribute = next((name for name, value in sorted(vars(metric).items()) if value is each), "")
        dtype = tf.as_dtype(each.dtype).base_dtype.name
        facts.append(("weight", stage, weight_path(each, _NAME), dtype, False, attribute, True))
    return facts


def _optimizer(cls: type, arguments: Arguments) -> Facts:
    optimizer = cls(**arguments)
    return (_fused_update if hasattr(optimizer, "get_slot_names") else _plain_update)(optimizer)


def _plain_update(optimizer: Any) -> Facts:
    """An optimizer of Keras 3, or of Keras 2 since 2.11."""
    is_keras_3 = hasattr(optimizer, "stateless_apply")
    if is_keras_3:
        import keras

        weight = keras.Variable(tf.zeros((4, 2)), name=_WEIGHT)
    else:
        weight = tf.Variable(tf.zeros((4, 2)), name=_WEIGHT)
    optimizer.build([weight])
    variables = optimizer.variables if is_keras_3 else optimizer.variables()
    names = [each.name.split(":")[0] for each in variables if _WEIGHT in each.name]
    facts: Facts = [("slot", re.sub(f"{_WEIGHT}_|/{_WEIGHT}", "", name)) for name in names]
    graph = _traced(lambda gradient: optimizer.update_step(gradient, weight, *[0.1] * is_keras_3), (4, 2))
    counts = is_used(optimizer.iterations, graph, set(graph.get_operations()))
    return [*facts, ("counts",)] if counts else facts


def _fused_update(optimizer: Any) -> Facts:
    """An `OptimizerV2`."""
    weight = tf.Variable(tf.zeros((4, 2)), name=_WEIGHT)
    facts: Facts = []
    for kind, wrap in (
        ("dense", tf.identity),
        ("sparse", lambda x: tf.IndexedSlices(x, tf.range(4), tf.shape(x))),
    ):
        graph = _traced(lambda x, wrap=wrap: optimizer.apply_gradients([(wrap(x), weight)]), (4, 2))
        types = [op.type for op in fed_by(graph, placeholders(graph)[:1])]
        writes = [each for word in ("Apply", "Scatter", "Assign") for each in types if word in each]
        facts.append((kind, writes[0]))
    facts += [("hyperparameter", name) for name in sorted(optimizer._hyper)]
    return facts + [("slot", name) for name in optimizer.get_slot_names()]


def _entry(observe: Callable[[type, Arguments], Facts], cls: type) -> Any:
    def attempt(arguments: Arguments) -> Facts | None:
        try:
            return observe(cls, arguments)
        except Exception:  # Keras refuses arguments with errors of every class.
            return None

    usual = usual_arguments(cls)
    return None if usual is None else record(cls, usual, attempt)


loss_entry, metric_entry, optimizer_entry = (partial(_entry, each) for each in (_loss, _metric, _optimizer))

"""Observes a Keras layer: its weights, when it makes them, and the ops of its call and its gradient."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from unittest import mock

import tensorflow as tf

from keras_facts import Arguments, Facts, record, usual_arguments
from keras_graphs import constraining, fed_by, graph_of, is_used, needed_by, with_loop_bodies

_NAME = "probe"
_MOST_OPS = 700  # A larger layer takes too long to trace with each of its options.


class _Input(NamedTuple):
    """One way to call a layer."""

    form: str  # "one" tensor, a "list" of two, "two" arguments, or a "cell"'s input and states.
    dtype: str
    rank: int
    size: int = 8


def _inputs() -> Iterator[_Input]:
    for form in ("one", "list", "two", "cell"):
        for dtype in ("float32", "int64", "string") if form == "one" else ("float32",):
            yield from (_Input(form, dtype, rank) for rank in (4, 3, 2, 5, 6, 1))


def _call(layer: Any, form: str, x: tf.Tensor, training: bool) -> Any:
    keywords = {"training": training} if "training" in inspect.signature(layer.call).parameters else {}
    if form == "cell":
        return layer(x, [tf.zeros((2, size)) for size in tf.nest.flatten(layer.state_size)], **keywords)
    return layer(*{"one": [x], "list": [[x, x]], "two": [x, x]}[form], **keywords)


def weight_path(variable: Any, owner: str) -> str:
    """A weight's name below that of its owner."""
    path = getattr(variable, "path", variable.name).split(":")[0]
    return path.rpartition(f"{owner}/")[2]


def _weight_facts(layer: Any, early: set[int], graph: Any, used: set[tf.Operation]) -> Facts:
    facts: Facts = []
    for each in layer.variables:
        stage = "constructor" if id(each) in early else "build"
        path = weight_path(each, _NAME)
        if path.endswith("seed_generator_state"):
            facts.append(("seed", stage))
            continue
        attribute = next((name for name, value in sorted(vars(layer).items()) if value is each), "")
        dtype = tf.as_dtype(each.dtype).base_dtype.name
        is_read = is_used(each, graph, used)
        facts.append(("weight", stage, path, dtype, bool(each.trainable), attribute.lstrip("_"), is_read))
    return facts


def _trace(cls: type, arguments: Arguments, given: _Input) -> Facts:
    # Keras 3's recurrent layers refuse XLA only where there is a GPU, and only there does it choose XLA.
    with mock.patch.object(tf.config, "list_logical_devices", create=True, return_value=["GPU"]):
        layer = cls(name=_NAME, **arguments)
    early = set()
    with suppress(ValueError):  # A layer that is also a model has no list of weights until it is built.
        early = {id(each) for each in layer.variables}
    made: dict[str, Any] = {}

    def run(x: tf.Tensor) -> None:
        made.update(x=x, inference=_call(layer, given.form, x, False), gradient=None)
        if hasattr(layer, "cell"):  # A loop's gradient is slow to trace, and the ops inside it are not read.
            made["training"] = made["inference"]
            return
        with tf.GradientTape() as tape:
            if x.dtype.is_floating:
                tape.watch(x)
            made["training"] = _call(layer, given.form, x, True)
        first = tf.nest.flatten(made["training"])[0]
        if x.dtype.is_floating and first.dtype.is_floating:
            with suppress(LookupError):  # The op has no gradient.
                made["gradient"] = tape.gradient(first, x, first)

    spec = tf.TensorSpec((2, *[given.size] * (given.rank - 1)), given.dtype)
    graph = graph_of(run, spec)
    needed = {stage: needed_by(made[stage]) for stage in ("inference", "training", "gradient")}
    needed["gradient"] -= needed["training"]
    facts = _weight_facts(layer, early, graph, needed["inference"])
    fed = fed_by(graph, [made["x"]])
    for stage, ops in needed.items():
        made_here = [op for op in fed if op in ops]
        facts += constraining(made_here if hasattr(layer, "cell") else with_loop_bodies(made_here), stage)
    if len(graph.get_operations()) > _MOST_OPS and not layer.weights:
        facts.append(("large",))
    if isinstance(made["inference"], tf.Tensor):
        facts.append(("tensor",))
        if made["inference"].dtype != given.dtype:
            facts.append(("returns", made["inference"].dtype.name))
    parts = layer._flatten_layers() if hasattr(layer, "supports_jit") else ()
    if not all(each.supports_jit for each in parts):
        facts.append(("refuses_xla",))
    return list(dict.fromkeys(facts))


def _attempt(cls: type, arguments: Arguments, given: _Input) -> Facts | None:
    try:
        return _trace(cls, arguments, given)
    except Exception:  # Keras refuses arguments and inputs with errors of every class.
        return None


def entry(cls: type) -> Any:
    usual = usual_arguments(cls)
    if usual is None:
        return None
    attempts = ((each, _attempt(cls, usual, each)) for each in _inputs())
    first, found = next((pair for pair in attempts if pair[1] is not None), (None, None))
    if first is None:
        return None
    if ("large",) in found:
        return record(cls, usual, lambda _: [fact for fact in found if fact[0] != "op"], is_varied=False)
    others = [first._replace(size=2), first._replace(size=4)]
    others += [first._replace(rank=first.rank + step) for step in (-1, 1)]
    others += [first._replace(dtype=dtype) for dtype in ("int64", "string") if dtype != first.dtype]
    steady: dict[tuple[Any, ...], bool] = {}

    def observe(arguments: Arguments) -> Facts | None:
        """The facts, less any op that an input of another size, rank or dtype does without."""
        facts = found if arguments == usual else _attempt(cls, arguments, first)
        new = [fact for fact in facts or () if fact[0] == "op" and fact not in steady]
        if new:
            accepted = list(filter(None, (_attempt(cls, arguments, each) for each in others)))
            for fact in new:
                # An input of another dtype has no gradient.
                alike = [each for each in accepted if any(other[:2] == fact[:2] for other in each)]
                steady[fact] = all(
                    any(other[:3] == fact[:3] for other in each)
                    for each in (alike if fact[1] == "gradient" else accepted)
                )
        return None if facts is None else [fact for fact in facts if steady.get(fact, True)]

    return record(cls, usual, observe)

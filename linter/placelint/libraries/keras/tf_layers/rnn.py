"""`dynamic_rnn` and its kin. Every step asks for the same devices, so a loop's cell is called once."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from placelint.interpreter.modelling import MORE, Shape, Unknown, Value, call, collect, more, unpack
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.tf_layers.rnn_cell import Cell
from placelint.tensorflow.api.variable_scope import VariableScope, variable_scope
from placelint.tensorflow.runtime.emitting import constant, dtype_of, opaque
from placelint.tensorflow.runtime.nest import map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operand


@contextmanager
def _scope(scope: Value) -> Iterator[VariableScope]:
    with variable_scope("rnn" if scope is None else scope) as entered:
        if entered.caching_device is None and not runtime().graph.is_eager:
            vars(entered)["caching_device"] = lambda op: op.device
        yield entered


def _first_state(cell: Value, given: Value, dtype: Value) -> Value:
    if given is not None:
        return given
    if not isinstance(cell, Cell):
        return Unknown("a cell's state")
    return call(cell.zero_state, Unknown(Shape()), dtype)


def _resliced(structure: Value) -> Value:
    """The tensors, after a TensorArray has taken them apart or put them together."""

    def reslice(leaf: Value) -> Value:
        if isinstance(leaf, Operand):
            return stand_in_op("TensorArray", leaf, certain=False)
        return (
            Unknown(leaf.origin, leaf.sources) if isinstance(leaf, Unknown) else opaque(dtype=dtype_of(leaf))
        )

    return map_leaves(reslice, structure)


@models("compat.v1.nn.dynamic_rnn")
def _dynamic_rnn(
    cell: Value,
    inputs: Value,
    sequence_length: Value = None,
    initial_state: Value = None,
    dtype: Value = None,
    scope: Value = None,
) -> tuple[Value, Value]:
    with _scope(scope):
        state = _first_state(cell, initial_state, dtype)
        if isinstance(sequence_length, Operand | list | tuple) and not runtime().graph.is_eager:
            constant(None, "string", "Assert/Const", internal=True)
        outputs, state = unpack(call(cell, _resliced(inputs), state), 2)
        return _resliced(outputs), state


@models("compat.v1.nn.static_rnn")
def _static_rnn(
    cell: Value, inputs: Value, initial_state: Value = None, dtype: Value = None, scope: Value = None
) -> tuple[list[Value], Value]:
    steps = collect(inputs)
    with _scope(scope) as entered:
        state = _first_state(cell, initial_state, dtype)
        outputs: list[Value] = []
        for given in steps:
            if given is MORE:
                outputs.append(more())
                break
            output, state = unpack(call(cell, given, state), 2)
            outputs.append(output)
            entered.reuse_variables()
    return outputs, state


def _both_ways(
    rnn: Callable[..., tuple[Value, Value]], options: dict[str, Value], **shared: Value
) -> list[tuple[Value, Value]]:
    results = []
    with variable_scope("bidirectional_rnn" if options["scope"] is None else options["scope"]):
        for way in ("fw", "bw"):
            own = {name: options[f"{name}_{way}"] for name in ("cell", "initial_state")}
            with variable_scope(way) as scope:
                results.append(
                    rnn(inputs=options["inputs"], dtype=options["dtype"], scope=scope, **own, **shared)
                )
    return results


@models("compat.v1.nn.bidirectional_dynamic_rnn")
def _bidirectional_dynamic_rnn(sequence_length: Value, **options: Value) -> Value:
    return tuple(zip(*_both_ways(_dynamic_rnn, options, sequence_length=sequence_length), strict=True))


@models("compat.v1.nn.static_bidirectional_rnn")
def _static_bidirectional_rnn(**options: Value) -> Value:
    (forward, first), (backward, last) = _both_ways(_static_rnn, options)
    pairs = zip(forward, backward, strict=False)
    return [pair[0] if pair[0] is MORE else stand_in_op("Concatenate", pair) for pair in pairs], first, last

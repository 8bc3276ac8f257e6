"""`map_fn`, `scan` and the folds, which are loops over tensor arrays."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Unknown, Value, call, sources_of
from placelint.tensorflow.api.control_flow.flattening import aligned, parts_of
from placelint.tensorflow.api.control_flow.tensor_array import TensorArray
from placelint.tensorflow.api.control_flow.while_loop import while_loop
from placelint.tensorflow.runtime.emitting import absent, convert
from placelint.tensorflow.runtime.nest import map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import internal
from placelint.tensorflow.runtime.tracing import TensorSpec


def _unstacked(elems: Value) -> Value:
    def array(leaf: Value) -> TensorArray:
        given = convert(leaf, name="elem")
        return TensorArray(given.dtype).unstack(given)

    with internal():
        return map_leaves(array, elems)


def _read(arrays: Value) -> Value:
    with internal():
        return map_leaves(lambda array: array.read(0), arrays)


def _arrays_like(described: Value) -> Value:
    """An array for each dtype, spec, tensor or array."""

    def array(leaf: Value) -> TensorArray:
        return TensorArray(leaf.dtype if isinstance(leaf, TensorSpec) or hasattr(leaf, "dtype_") else leaf)

    with internal():
        return map_leaves(array, described)


def _written(arrays: Value, values: Value) -> Value:
    parts = iter(aligned(arrays, values))
    with internal():
        return map_leaves(lambda array: array.write(0, next(parts)), arrays)


def _stacked(arrays: Value, described: Value) -> Value:
    stacked = map_leaves(lambda array: array.stack(), arrays)
    # What is unknown may be a nested or a ragged value.
    is_known = not any(isinstance(part, Unknown) for part in parts_of(described))
    return stacked if is_known else Unknown("a mapped tensor", sources_of([stacked]))


def _repeat(body: Value, variables: list[Value]) -> Value:
    """A loop with an unknown number of turns."""
    return while_loop(lambda *_: absent("bool"), body, variables)


@models("map_fn")
def _map_fn(
    fn: Value, elems: Value, dtype: Value = None, name: Value = None, fn_output_signature: Value = None
) -> Value:
    described = dtype if fn_output_signature is None else fn_output_signature
    with named(name, "map"):
        inputs = _unstacked(elems)
        outputs = _arrays_like(inputs if described is None else described)
        (filled,) = _repeat(lambda arrays: [_written(arrays, call(fn, _read(inputs)))], [outputs])
        return _stacked(filled, elems if described is None else described)


def _start(inputs: Value, initializer: Value) -> Value:
    return _read(inputs) if initializer is None else map_leaves(convert, initializer)


@models("scan")
def _scan(fn: Value, elems: Value, initializer: Value = None, name: Value = None) -> Value:
    def body(state: Value, arrays: Value) -> list[Value]:
        state = call(fn, state, _read(inputs))
        return [state, _written(arrays, state)]

    with named(name, "scan"):
        inputs = _unstacked(elems)
        start = _start(inputs, initializer)
        _, filled = _repeat(body, [start, _arrays_like(start)])
        return _stacked(filled, elems if initializer is None else initializer)


def _folder(default_name: str) -> Callable[..., Value]:
    def fold(fn: Value, elems: Value, initializer: Value = None, name: Value = None) -> Value:
        with named(name, default_name):
            inputs = _unstacked(elems)
            return _repeat(lambda state: [call(fn, state, _read(inputs))], [_start(inputs, initializer)])[0]

    return fold


for _name in ("foldl", "foldr"):
    models(_name)(_folder(_name))

"""`cond`, `case` and `switch_case`. A graph holds every branch, and eager code runs one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from placelint.interpreter.modelling import MORE, Declined, TensorValue, Unknown, Value, call, collect, unpack
from placelint.tensorflow.api.control_flow.bodies import add_functional, share_captures, trace_body
from placelint.tensorflow.api.control_flow.flattening import aligned, carrier, rebuilt
from placelint.tensorflow.api.control_flow.tensor_array import builds_functions
from placelint.tensorflow.api.gradients import is_uncertain
from placelint.tensorflow.runtime.emitting import constant, convert, emit, opaque
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.session_runs import OpsInBranches
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Tensor


def _known(value: Value) -> int | Unknown:
    """The Python value of a predicate or an index, or an Unknown."""
    value = value.constant_ if isinstance(value, Tensor) else value
    return value if isinstance(value, int | Unknown) else Unknown(TensorValue())


class _Arms:
    """Calls each branch, and lines its results up with those of the first."""

    def __init__(self) -> None:
        self.returned: list[Value] = []
        self.parts: list[list[Value]] = []

    def run(self, branch: Value, _parameters: Value = None) -> list[Tensor | None]:
        self.returned.append(call(branch))
        self.parts.append(aligned(self.returned[0], self.returned[-1]))
        return [carrier(part) for part in self.parts[-1]]

    def result(self, tensors: list[Tensor | None]) -> Value:
        for position, column in enumerate(zip(*self.parts, strict=True)):
            # A gradient that may be sparse must not come out looking dense.
            kinds = {isinstance(part, IndexedSlices) for part in column}
            merged = tensors[position]
            if merged is not None and (len(kinds) > 1 or any(map(is_uncertain, column))):
                tensors[position] = None if True in kinds else opaque(merged, dtype=merged.dtype_)
        return rebuilt(self.returned[0], tensors, self.returned)


def _unwrapped(result: Value, strict: Value) -> Value:
    is_single = type(result) in (list, tuple) and len(result) == 1 and result[0] is not MORE
    return result[0] if is_single and strict is False else result


def _as_functions(op: str, selector: Value, branches: Sequence[Value], scope: str) -> Value:
    """Control flow v2: each branch is a function, and one op chooses among them."""
    arms, chooser = _Arms(), convert(selector)
    bodies = [trace_body("branch", partial(arms.run, branch)) for branch in branches]
    columns = zip(*(body.returned for body in bodies), strict=True)
    is_carried = [all(each is not None for each in column) for column in columns]
    for body in bodies:
        kept = zip(body.returned, is_carried, strict=True)
        body.function.results = [tensor.output_ for tensor, keep in kept if keep]
    outputs = iter(add_functional(op, [chooser, *share_captures(bodies)], bodies, scope))
    return arms.result([next(outputs) if keep else None for keep in is_carried])


def _merge(tensors: Sequence[Tensor | None]) -> Tensor | None:
    """Control flow v1: joins one result of each branch."""
    given = [each for each in tensors if each is not None]
    if len(given) < len(tensors):
        return None
    dtype = next(filter(None, (each.dtype_ for each in given)), None)
    is_by_reference = all(each.output_.dtype != each.dtype_ for each in given)
    merged: Tensor = emit("RefMerge", given)[0] if is_by_reference else sketch("Merge", given, dtype, T=dtype)
    merged.node_.attrs["gradient"] = lambda incoming: incoming[:1] * len(given)
    return merged


@models("cond")
def cond(
    pred: Value,
    true_fn: Value = None,
    false_fn: Value = None,
    strict: Value = True,
    name: Value = None,
    fn1: Value = None,
    fn2: Value = None,
) -> Value:
    branches = [fn1 if true_fn is None else true_fn, fn2 if false_fn is None else false_fn]
    arms = _Arms()
    if runtime().graph.is_eager:
        return _unwrapped(call(branches[0] if _known(pred) else branches[1]), strict)
    with named(name, "cond") as scope:
        if builds_functions():
            return _as_functions("If", pred, branches, scope)
        with internal():
            sketch("Switch", [pred], "bool", T="bool")
        nodes = runtime().graph.nodes
        first = len(nodes)
        columns = zip(*[arms.run(branch) for branch in branches], strict=True)
        runtime().state(OpsInBranches).update(nodes[first:])
        return _unwrapped(arms.result([_merge(column) for column in columns]), strict)


@models("python.framework.smart_cond.smart_cond", "contrib.framework.smart_cond")
def smart_cond(pred: Value, true_fn: Value, false_fn: Value, name: Value = None) -> Value:
    """Builds only one branch if the predicate is a constant."""
    value = _known(pred)
    if isinstance(pred, Unknown) or not isinstance(value, Unknown):
        return call(true_fn if value else false_fn)
    return cond(pred, true_fn, false_fn, False, name)


def _assert_exclusive() -> None:
    """Its message is a string constant, which a GPU cannot hold."""
    if not runtime().graph.is_eager:
        with internal():
            sketch_action("Assert", [constant(None, "string", "Assert/Const")])


@models("case")
def _case(pred_fn_pairs: Value, default: Value, exclusive: Value, strict: Value, name: Value) -> Value:
    """A chain of `cond`s."""
    listed = list(dict.items(pred_fn_pairs)) if isinstance(pred_fn_pairs, dict) else collect(pred_fn_pairs)
    pairs = [unpack(pair, 2) for pair in listed]

    def choose(position: int) -> Value:
        if position == len(pairs):
            return call(default)
        predicate, action = pairs[position]
        if default is None and position == len(pairs) - 1:
            _assert_exclusive()
            return call(action)
        return cond(predicate, action, lambda: choose(position + 1), strict)

    with named(name, "case"):
        if exclusive is True:
            _assert_exclusive()
        return choose(0)


@models("switch_case")
def _switch_case(branch_index: Value, branch_fns: Value, default: Value, name: Value) -> Value:
    listed = list(dict.items(branch_fns)) if isinstance(branch_fns, dict) else collect(branch_fns)
    if all(isinstance(each, tuple) and type(each[0]) is int for each in listed):
        listed = [action for _, action in sorted(listed, key=lambda pair: pair[0])]
    branches = listed if default is None else [*listed, default]
    if not branches:
        raise Declined("there is no branch")
    if not runtime().graph.is_eager:
        with named(name, "switch_case"), named("indexed_case") as scope:
            return _as_functions("Case", branch_index, branches, scope)
    index = _known(branch_index)
    if isinstance(index, Unknown):
        # Each test of an unknown is a decision, so other runs take the other branches.
        return call(next((each for each in branches[:-1] if Unknown(TensorValue())), branches[-1]))
    return call(branches[index if 0 <= index < len(branches) else -1])

"""`while_loop`. Its body is built once: in the graph itself in control flow v1, and as a function in v2."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from placelint.graph.nodes import Node, Output
from placelint.interpreter.modelling import Declined, Unknown, Value, apply, current, more
from placelint.tensorflow.api.control_flow.bodies import add_functional, share_captures, trace_body
from placelint.tensorflow.api.control_flow.flattening import aligned, carrier, parts_of, rebuilt
from placelint.tensorflow.api.control_flow.tensor_array import builds_functions
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor, tensor

# The gradients of these ops read the values of their inputs, and not only the shapes.
_READ_THEIR_INPUTS = frozenset(
    {
        *("MatMul", "BatchMatMul", "BatchMatMulV2", "Conv2D", "Mul", "RealDiv", "Pow"),
        *("Square", "SquaredDifference", "Log", "Maximum", "Minimum"),
    }
)


class _Loop:
    """The user's condition and body, as functions of the flat list of tensors that the loop carries."""

    def __init__(self, condition: Value, body: Value, variables: Value) -> None:
        self._condition, self._body, self._variables = condition, body, variables
        self._carried = [carrier(part) for part in parts_of(variables)]
        self.initial = [each for each in self._carried if each is not None]
        self._returned: Value = None

    def holding(self, tensors: list[Tensor]) -> Value:
        """The loop variables in the user's structure, with these tensors in them."""
        remaining = iter(tensors)
        filled = [None if each is None else next(remaining) for each in self._carried]
        return rebuilt(self._variables, filled, self._returned)

    def test(self, tensors: list[Tensor]) -> Tensor:
        verdict = carrier(apply(self._condition, self.holding(tensors), {}))
        return opaque(dtype="bool") if verdict is None else verdict

    def step(self, tensors: list[Tensor]) -> list[Tensor]:
        returned = apply(self._body, self.holding(tensors), {})
        is_bare = len(self._variables) == 1 and not (
            isinstance(returned, list | tuple) and len(returned) == 1
        )
        self._returned = [returned] if is_bare else returned
        results = []
        for before, part in zip(self._carried, aligned(self._variables, self._returned), strict=True):
            if before is not None:
                after = carrier(part)
                results.append(opaque(part, dtype=before.dtype_) if after is None else after)
        return results


@models("while_loop")
def while_loop(
    cond: Value, body: Value, loop_vars: Value, name: Value = None, return_same_structure: Value = True
) -> Value:
    if not isinstance(loop_vars, list | tuple | Unknown):
        raise Declined("the loop's variables are not a sequence")
    variables = [loop_vars, more()] if isinstance(loop_vars, Unknown) else loop_vars
    with named(name, "while") as scope:
        loop = _Loop(cond, body, variables)
        if runtime().graph.is_eager:
            results = _eagerly(loop)
        else:
            results = _as_functions(loop, scope) if builds_functions() else _in_place(loop)
    final = loop.holding(results)
    if isinstance(loop_vars, Unknown):
        return final[0]
    return parts_of(final)[0] if len(parts_of(final)) == 1 and return_same_structure is False else final


def _eagerly(loop: _Loop) -> list[Tensor]:
    """One pass stands for all, and there may be none."""
    machine = current()
    with machine.repeating():
        loop.test(loop.initial)
        runs = machine.presume(machine.site(), "the body of `{}` runs")
        return [
            opaque(each, dtype=each.dtype_) for each in (loop.step(loop.initial) if runs else loop.initial)
        ]


def _as_functions(loop: _Loop, scope: str) -> list[Tensor]:
    """Control flow v2: one While op, which passes its captures through unchanged."""
    bodies = [
        trace_body("while_cond", loop.test, loop.initial),
        trace_body("while_body", loop.step, loop.initial),
    ]
    captures = share_captures(bodies)
    step = bodies[1].function
    step.results += map(Output, step.arguments[len(loop.initial) :])
    return add_functional("While", [*loop.initial, *captures], bodies, scope)[: len(loop.initial)]


def _passing(op: str, given: Tensor) -> Tensor:
    return with_dense_gradient(sketch(op, [given], given.dtype_, T=given.dtype_))


def _in_place(loop: _Loop) -> list[Tensor]:
    """Leaves out the ops that bring outer tensors in, which ask for no more than their first user does."""
    nodes = runtime().graph.nodes
    first = len(nodes)
    with internal():
        entered = [_passing("Enter", each) for each in loop.initial]
    verdict = loop.test(entered)
    with internal():
        sketch("LoopCond", [verdict], "bool")
    results = loop.step(entered)
    inside = nodes[first:]
    current().spend(len(inside) // 4)
    exits = [_passing("Exit", each) for each in results]
    for leaving, earlier in zip(exits, _fed_back(inside, entered, results), strict=True):
        leaving.node_.attrs["sources"] = earlier
    _keep_history(inside)
    return exits


def _fed_back(inside: list[Node], entered: list[Tensor], results: list[Tensor]) -> list[list[Output]]:
    """For each result, the others that reach it on a later turn, which its gradient must reach too."""
    needs = {each.node_: {position} for position, each in enumerate(entered)}
    for node in inside:
        edges = (*node.inputs, *node.attrs.get("sources", ()))
        needs.setdefault(node, set()).update(*(needs.get(edge.node, ()) for edge in edges))
    found = []
    for position in range(len(results)):
        reached: set[int] = set()
        pending = [position]
        while pending:
            new = needs.get(results[pending.pop()].node_, set()) - reached
            reached |= new
            pending += new
        found.append([results[other].output_ for other in sorted(reached - {position})])
    return found


def _keep_history(inside: list[Node]) -> None:
    """The gradient of an op in a loop saves the op's inputs, each on a stack that is colocated with it."""
    # Constants are made again, and what comes from outside the loop is the same on every turn.
    unsaved = {node for node in inside if node.op not in ("Const", "VariableV2", OPAQUE)}
    unsaved -= {node for node in inside if node.op == "Identity" and node.inputs[0].node.op == "VariableV2"}
    # The first gradient to need a value saves it, and which is first matters if its readers are apart.
    first_reader: dict[Node, Node] = {}
    for node in inside:
        for given in node.inputs if node.op in _READ_THEIR_INPUTS else ():
            if first_reader.setdefault(given.node, node).requested != node.requested:
                unsaved.discard(given.node)
        if node.op in _READ_THEIR_INPUTS and "sources" not in node.attrs:
            # Backpropagation visits this copy of the op, which is in no graph, and so saves the inputs.
            hook = {"gradient": partial(_save_inputs, node, unsaved)}
            twin = replace(node, colocated_with=node.colocated_with or (node,), attrs=hook)
            node.attrs["sources"] = [Output(twin)]


def _save_inputs(node: Node, unsaved: set[Node], _incoming: list[Value]) -> list[Value]:
    for given in node.inputs:
        if given.node in unsaved:
            unsaved.remove(given.node)
            with colocated(tensor(runtime().graph, given)):
                sketch_action("StackV2", [], "f_acc", elem_type=given.dtype)
    return [None] * len(node.inputs)

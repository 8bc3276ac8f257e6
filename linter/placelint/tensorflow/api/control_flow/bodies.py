"""The ops of control flow v2, whose branches and bodies are functions with one list of arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from placelint.graph.nodes import Function, Node, Output
from placelint.interpreter.modelling import Value
from placelint.placement.ops import EVERY_KERNEL
from placelint.tensorflow.api.gradients import is_uncertain
from placelint.tensorflow.runtime.dtypes import base_dtype
from placelint.tensorflow.runtime.emitting import add_node, constant, emit, opaque, output_of
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor, tensor
from placelint.tensorflow.runtime.tracing import Traced, trace_function


def trace_body(name: str, body: Callable[[list[Tensor]], Value], inputs: Sequence[Tensor] = ()) -> Traced:
    return trace_function(name, body, inputs, autograph=runtime().graph.stages_conditions)


def share_captures(bodies: Sequence[Traced]) -> list[Tensor]:
    """Makes each body take all that any of them captured, and returns those tensors."""
    shared = {each.output_: each for body in bodies for each in body.captures}
    for body in bodies:
        function = body.function
        declared = len(function.arguments) - len(body.captures)
        own = dict(zip((each.output_ for each in body.captures), function.arguments[declared:], strict=True))
        function.arguments[declared:] = [own.get(output) or _unused(function, output) for output in shared]
    return list(shared.values())


def _unused(function: Function, given: Output) -> Node:
    source = given.node
    node = Node(
        source.name, "_Arg", source.stack, [], (base_dtype(given.dtype),), EVERY_KERNEL, internal=True
    )
    function.nodes.append(node)
    return node


def add_functional(op: str, inputs: list[Tensor], bodies: Sequence[Traced], name: str) -> list[Tensor]:
    """Adds an If, Case or While that calls the bodies, and returns its results."""
    functions = tuple(body.function for body in bodies)
    dtypes = [base_dtype(result.dtype) for result in functions[-1].results]
    node = add_node(op, inputs, dtypes, name, EVERY_KERNEL, functions=functions, stateful=True)
    node.attrs["gradient"] = lambda incoming: _gradients(node, incoming)
    outputs = [output_of(node, position) for position in range(len(dtypes))]
    if op == "While" and runtime().graph.is_function:
        return outputs
    with internal():
        return [emit("Identity", each) for each in outputs]


def _gradients(call: Node, incoming: list[Value]) -> list[Value]:
    """Dense for the inputs that the results need, unless a body may make one sparse."""
    if call.op == "While":
        _start_sums(call)
    needed: set[Node] = set()
    for function in call.functions:
        passed_on = set(function.arguments) if call.op == "While" else ()
        pending = [result.node for result in function.results if result.node not in passed_on]
        while pending:
            node = pending.pop()
            if node not in needed:
                needed.add(node)
                pending += [given.node for given in (*node.inputs, *node.attrs.get("sources", ()))]
    is_dense = not any(node.op == OPAQUE or node.functions or _gathers(node) for node in needed)
    seed = next(each for each in incoming if each is not None)
    columns = list(zip(*(function.arguments for function in call.functions), strict=True))
    results: list[Value] = [None] * (len(call.inputs) - len(columns))
    for given, arguments in zip(call.inputs[len(results) :], columns, strict=True):
        if not is_dense or is_uncertain(seed):
            results.append(opaque())
        else:
            results.append(None if needed.isdisjoint(arguments) else _dense_for(given, seed))
    return results


def _start_sums(loop: Node) -> None:
    """Each variable's gradient starts as zeros of its shape, and asking for that shape is a resource edge."""
    state = runtime()
    if not (state.graph.colocations and state.behaviour.loop_gradients_read_variable_shape):
        return
    for given in loop.inputs:
        if given.node.op == "VarHandleOp" and "float" in (given.node.attrs.get("dtype") or ""):
            sketch("VariableShape", [tensor(state.graph, given)], "int32", out_type="int32")
            constant(0.0, None, "zeros")


def _dense_for(given: Output, seed: Value) -> Tensor:
    dtype = base_dtype(given.dtype)
    if dtype == "resource":
        dtype = given.node.attrs.get("variable", given.node).attrs.get("dtype")
    return sketch("Identity", [seed], dtype, sure=False, T=dtype)


def _gathers(node: Node) -> bool:
    return node.op in ("Gather", "GatherV2", "ResourceGather")

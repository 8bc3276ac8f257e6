"""Calls, branches and loops, expanded into their graph."""

import pytest

from placelint.graph.nodes import Output
from placelint.placement.inlining import inline_calls
from placelint.placement.ordering import import_order
from placement.graphs import CPU_ONLY, Graph


def inlined(graph, version="2.22", **options):
    flat = Graph()
    flat.nodes = inline_calls(graph.nodes, version, **options)
    return flat


def copies(graph, original):
    return [node for node in graph.nodes if node.attrs.get("origin") is original]


def using_both():
    body = Graph()
    return body.function(body.op(body.argument(), body.argument()))


def picking(position, *, returns_handle):
    body = Graph()
    argument = [body.argument(), body.argument()][position]
    return body.function(argument if returns_handle else body.op(argument))


def two_variables(g):
    return g.resource(on="/cpu:0"), g.resource(on="/gpu:1")


def test_a_graph_without_calls_keeps_its_nodes():
    g = Graph()
    g.op(g.op())
    assert inlined(g).nodes == g.nodes


def test_a_body_meets_the_callers_resources_and_the_original_is_untouched():
    g = Graph()
    function = using_both()
    g.call(function, *two_variables(g))
    assert inlined(g).conflicts(soft=True) == ["resource-edge-conflict"]
    assert [edge.node for edge in function.results[0].node.inputs] == function.arguments
    assert inlined(g, keep_calls=True).conflicts() == []


def test_each_call_gets_its_own_copy():
    g = Graph()
    function = picking(0, returns_handle=False)
    a, b = two_variables(g)
    g.call(function, a, b)
    g.call(function, b, a)
    flat = inlined(g)
    assert flat.where(*copies(flat, function.results[0].node)) == ["CPU:0", "GPU:1"]


@pytest.mark.parametrize(
    ("version", "own", "expected"),
    [
        ("2.22", "", "/job:worker/GPU:1"),
        ("2.22", "/device:CPU:*", "/job:worker/CPU:1"),
        ("1.15", "", "/job:worker/GPU:1"),
        ("1.15", "/device:CPU:*", "/job:worker/CPU"),
    ],
)
def test_an_op_inherits_what_it_leaves_unset_from_its_call(version, own, expected):
    body, g = Graph(), Graph()
    inner = body.op(on=own)
    g.call(body.function(inner), on="/job:worker/gpu:1")
    assert [node.requested.short for node in copies(inlined(g, version), inner)] == [expected]


def test_a_nested_calls_scope_reaches_a_host_op():
    body, g = Graph(), Graph()
    g.call(body.function(body.op(kernels=CPU_ONLY)), on="/gpu:0")
    assert inlined(g).conflicts() == ["no-kernel"]


def test_a_compiled_call_stays_whole():
    g = Graph()
    call = g.call(using_both(), *two_variables(g), attrs={"_XlaMustCompile": True})
    assert call in inlined(g).nodes


@pytest.mark.parametrize(("returns_handle", "expected"), [(False, []), (True, ["resource-edge-conflict"])])
def test_branches_may_use_different_devices_but_not_return_them(returns_handle, expected):
    g = Graph()
    arms = tuple(picking(position, returns_handle=returns_handle) for position in (0, 1))
    g.op(g.op(), *two_variables(g), op="If", functions=arms, gives=(arms[0].results[0].dtype,))
    assert inlined(g).conflicts(soft=True) == expected


def test_a_resource_leaves_a_loop_on_the_device_that_it_entered_on():
    body, g = Graph(), Graph()
    functions = picking(0, returns_handle=False), body.function(body.argument(), body.argument())
    loop = g.op(*two_variables(g), op="While", functions=functions, gives=("resource", "resource"))
    users = g.op(Output(loop, 0)), g.op(Output(loop, 1))
    flat = inlined(g)
    assert flat.where(*(copies(flat, user)[0] for user in users)) == ["CPU:0", "GPU:1"]


def test_a_recursive_call_is_expanded_once():
    body, g = Graph(), Graph()
    function = body.function(body.op())
    body.call(function)
    g.call(function)
    assert [node.op for node in inlined(g).nodes].count("PartitionedCall") == 1


def test_an_op_is_imported_after_its_inputs_except_for_a_loops_back_edge():
    g = Graph()
    merge, user, late = g.op(op="Merge"), g.op(), g.op()
    back = g.op(merge, op="NextIteration")
    merge.inputs, user.control_inputs = [Output(back)], (late,)
    assert import_order(g.nodes) == [merge, late, user, back]

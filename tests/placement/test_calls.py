"""Calls that return resources, whose bodies the placer inspects."""

import pytest

from placelint.graph.nodes import Output
from placement.graphs import CPU_ONLY, GPU_ONLY, Graph, full


def passing_on():
    body = Graph()
    return body.function(body.argument())


def swapping():
    body = Graph()
    first, second = body.argument(), body.argument()
    return body.function(second, first)


def making(kernels):
    body = Graph()
    return body.function(body.resource(kernels=kernels))


def wrapping(function):
    body = Graph()
    return body.function(body.call(function, *(body.argument() for _ in function.arguments)))


@pytest.mark.parametrize("asked", ["", "/gpu:1"])
@pytest.mark.parametrize("is_forwarded", [False, True])
def test_a_returned_resource_stays_on_its_device_and_other_results_do_not(asked, is_forwarded):
    body, g = Graph(), Graph()
    value, handle = body.argument("float32"), body.argument()
    variable = g.resource(on="/cpu:0")
    call = g.call(
        body.function(handle, body.op(value)), g.op(), g.forward(variable) if is_forwarded else variable
    )
    returned, other = g.forward(Output(call, 0), on=asked), g.forward(Output(call, 1))
    assert g.where(call, returned, other) == ["GPU:0", "CPU:0", "GPU:0"]


@pytest.mark.parametrize(("on", "expected"), [("", "GPU:0"), ("/cpu:1", "CPU:1")])
@pytest.mark.parametrize(("first_on", "first"), [("/gpu:1", "GPU:1"), ("", "GPU:0")])
def test_each_result_follows_its_own_argument(on, expected, first_on, first):
    g = Graph()
    a = g.resource(on=first_on)
    call = g.call(swapping(), a, g.resource(on="/cpu:0"), on=on)
    users = [g.forward(Output(call, position)) for position in (0, 0, 1)]
    assert g.where(call, a, *users) == [expected, first, "CPU:0", "CPU:0", first]


@pytest.mark.parametrize("other_asks", ["", "/gpu:1"])
def test_one_resource_passed_twice_ties_both_results(other_asks):
    g = Graph()
    variable = g.resource()
    call = g.call(swapping(), variable, variable, on="/gpu:0")
    users = (
        g.forward(Output(call, 0), on="/cpu:1"),
        g.forward(Output(call, 0)),
        g.forward(Output(call, 1), on=other_asks),
    )
    (shared,) = set(g.where(variable, *users))
    assert shared in ("CPU:1", other_asks and "GPU:1")
    assert g.where(call) == ["GPU:0"]


@pytest.mark.parametrize(("calls_before_a", "calls_before_b"), [(1, 0), (1, 1), (2, 1)])
def test_resources_still_conflict_after_passing_through_calls(calls_before_a, calls_before_b):
    g = Graph()
    handles = []
    for device, count in (("/cpu:0", calls_before_a), ("/gpu:0", calls_before_b)):
        handles.append(g.resource(on=device))
        for _ in range(count):
            handles[-1] = g.call(passing_on(), handles[-1])
    g.op(*handles)
    assert g.conflicts(soft=True) == ["resource-edge-conflict"]


@pytest.mark.parametrize("function", [making(CPU_ONLY), wrapping(making(CPU_ONLY))])
def test_the_kernels_of_a_resource_made_inside_hold_outside(function):
    g = Graph()
    user = g.forward(g.call(function))
    assert g.where(user) == ["CPU:0"]
    assert g.conflicts(soft=True, assigned={user: full("GPU:0")}) == ["no-kernel"]


def test_a_conflict_between_calls_inside_a_body_is_found():
    body, g = Graph(), Graph()
    on_cpu = body.call(passing_on(), body.call(passing_on(), body.resource(kernels=CPU_ONLY)))
    on_gpu = body.call(passing_on(), body.resource(kernels=GPU_ONLY))
    g.call(body.function(body.op(on_cpu, on_gpu, gives=("resource",))))
    assert g.conflicts(soft=True) == ["resource-edge-conflict"]


def test_arguments_that_the_body_ties_must_share_a_device():
    body, g = Graph(), Graph()
    first, second = body.argument(), body.argument()
    body.op(first, second)
    g.call(body.function(first), g.resource(on="/cpu:0"), g.resource(on="/gpu:0"))
    assert g.conflicts(soft=True) == ["colocation-conflict"]


def test_a_body_that_returns_no_resource_is_not_inspected():
    body, g = Graph(), Graph()
    result = body.op(body.argument(), body.argument())
    g.call(body.function(result), g.resource(on="/cpu:0"), g.resource(on="/gpu:0"))
    assert g.conflicts() == []


@pytest.mark.parametrize("is_direct", [True, False])
def test_recursion_ends_with_the_result_unknown(is_direct):
    function, g = passing_on(), Graph()
    body = Graph()
    body.nodes = function.nodes
    function.results[0] = Output(
        body.call(function if is_direct else wrapping(function), function.arguments[0])
    )
    user = g.forward(g.call(function, g.resource(on="/cpu:0")))
    assert g.where(user) == [None]

"""Ops that name other ops to stay beside."""

import pytest

from placement.graphs import CPU_ONLY, GPU_ONLY, PREFERS_CPU, Graph, full


def test_an_op_follows_its_anchor_and_others_do_not():
    g = Graph()
    anchor = g.op(kernels=CPU_ONLY)
    assert g.where(g.op(anchor, beside=[anchor]), g.op(anchor)) == ["CPU:0", "GPU:0"]


def test_an_anchors_only_type_beats_a_preference():
    g = Graph()
    anchor = g.op(kernels=GPU_ONLY)
    assert g.where(g.op(anchor, kernels=PREFERS_CPU, beside=[anchor])) == ["GPU:0"]


def test_colocation_passes_along_a_chain_and_through_several_anchors():
    g = Graph()
    first = g.op(on="/cpu:1")
    second = g.op(beside=[first])
    assert g.where(g.op(beside=[second]), g.op(beside=[first, second])) == ["CPU:1", "CPU:1"]


def test_an_anchor_may_come_later_in_the_graph():
    g = Graph()
    early, anchor = g.op(), g.op(on="/gpu:1")
    early.colocated_with = (anchor,)
    assert g.where(early) == ["GPU:1"]


def test_colocations_and_edges_make_one_group():
    g = Graph()
    variables = [g.ref(on="/cpu:1")]
    updates = [g.op(variables[0])]
    for index in range(30):
        variables.append(g.ref(beside=[variables[index // 2]] if index % 2 else []))
        updates.append(g.op(variables[-1], beside=[] if index % 2 else [updates[index // 3]]))
    assert set(g.where(*variables, *updates)) == {"CPU:1"}


def test_anchors_with_no_common_type_fail_unless_soft():
    g = Graph()
    anchor = g.ref(kernels=CPU_ONLY)
    update = g.op(g.ref(kernels=GPU_ONLY), beside=[anchor])
    (conflict,) = g.place().conflicts
    assert (conflict.kind, conflict.node, conflict.soft_helps) == ("colocation-conflict", update, True)
    assert g.where(anchor, update, soft=True) == ["CPU:0", "GPU:0"]
    assert [(n.kind, n.node) for n in g.place(soft=True).notices] == [("colocation-dropped", update)]


@pytest.mark.parametrize("is_assigned", [False, True])
def test_colocation_never_moves_a_pinned_resource(is_assigned):
    g = Graph()
    a, b = (g.resource(on="" if is_assigned else device) for device in ("/gpu:0", "/cpu:0"))
    anchor = g.forward(b)
    user = g.forward(a, beside=[anchor])
    assigned = {a: full("GPU:0"), b: full("CPU:0")} if is_assigned else {}
    assert g.conflicts(assigned=assigned) == ["colocation-conflict"]
    assert g.where(a, user, b, anchor, soft=True, assigned=assigned) == ["GPU:0", "GPU:0", "CPU:0", "CPU:0"]


def test_soft_placement_forgets_mere_requests_that_clash():
    g = Graph()
    a, b = g.resource(), g.resource()
    anchor = g.forward(a, on="/cpu:0")
    user = g.forward(b, on="/gpu:1", beside=[anchor])
    assert g.conflicts() == ["colocation-conflict"]
    assert g.where(a, b, anchor, user, soft=True) == ["GPU:0"] * 4
    assert {n.node for n in g.place(soft=True).notices if n.kind == "request-outranked"} == {anchor, user}


def test_soft_placement_drops_a_colocation_across_tasks():
    g = Graph()
    anchor = g.op(on="/job:ps")
    user = g.op(on="/job:worker", beside=[anchor])
    placed = g.where(anchor, user, soft=True, hardware="ps=1:cpu=1;worker=1:cpu=1")
    assert placed == ["/job:ps/task:0/CPU:0", "/job:worker/task:0/CPU:0"]

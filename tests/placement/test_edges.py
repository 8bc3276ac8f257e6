"""Resource, ref and dataset edges."""

import pytest

from placelint.graph.hardware import LOCALHOST, DeviceSet
from placement.graphs import ANY, CPU_ONLY, GPU_ONLY, PREFERS_CPU, PREFERS_GPU, Graph, full

CLUSTER = "ps=1:cpu=1;worker=1:cpu=1,gpu=2"
both_kinds = pytest.mark.parametrize("make", [Graph.resource, Graph.ref])
soft_or_not = pytest.mark.parametrize("soft", [False, True])


@both_kinds
@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (ANY, ANY, "GPU:0"),
        (ANY, CPU_ONLY, "CPU:0"),
        (ANY, GPU_ONLY, "GPU:0"),
        (CPU_ONLY, CPU_ONLY, "CPU:0"),
        (GPU_ONLY, GPU_ONLY, "GPU:0"),
        (PREFERS_CPU, ANY, "CPU:0"),
        (PREFERS_GPU, ANY, "GPU:0"),
        (PREFERS_CPU, GPU_ONLY, "GPU:0"),
        (PREFERS_GPU, CPU_ONLY, "CPU:0"),
        (PREFERS_CPU, PREFERS_CPU, "CPU:0"),
        (PREFERS_GPU, PREFERS_GPU, "GPU:0"),
        (PREFERS_CPU, PREFERS_GPU, "GPU:0"),
    ],
)
def test_an_edge_pools_kernels_and_priorities_either_way_round(make, one, other, expected):
    for source, target in ((one, other), (other, one)):
        g = Graph()
        variable = make(g, kernels=source)
        assert g.where(variable, g.op(variable, kernels=target)) == [expected, expected]


def test_a_plain_edge_ties_nothing():
    g = Graph()
    source = g.op(kernels=GPU_ONLY)
    assert g.where(source, g.op(source, kernels=PREFERS_CPU)) == ["GPU:0", "CPU:0"]


@both_kinds
@soft_or_not
def test_an_edge_between_ops_with_no_common_type_fails(make, soft):
    g = Graph()
    variable = make(g, kernels=GPU_ONLY)
    user = g.op(variable, kernels=CPU_ONLY)
    (conflict,) = g.place(soft=soft).conflicts
    assert (conflict.kind, conflict.culprit, conflict.ends) == (
        "resource-edge-conflict",
        user,
        (variable, user),
    )


@both_kinds
@soft_or_not
@pytest.mark.parametrize("version", ["1.15", "2.22"])
@pytest.mark.parametrize("is_assigned", [False, True])
def test_two_resources_on_different_devices_cannot_meet(make, soft, version, is_assigned):
    g = Graph()
    a, b = (make(g, on="" if is_assigned else device) for device in ("/cpu:0", "/gpu:0"))
    both = g.op(a, b)
    assigned = {a: full("CPU:0"), b: full("GPU:0")} if is_assigned else {}
    (conflict,) = g.place(soft=soft, version=version, assigned=assigned).conflicts
    assert (conflict.kind, conflict.node, conflict.soft_helps) == ("resource-edge-conflict", both, False)
    assert {pin.node for pin in conflict.pins} == {a, b}


def test_absent_devices_conflict_as_written():
    g = Graph()
    g.op(g.resource(on="/gpu:4"), g.resource(on="/gpu:5"))
    assert g.conflicts(soft=True) == ["resource-edge-conflict"]


@both_kinds
@pytest.mark.parametrize(
    ("variable_on", "user_on", "expected"),
    [
        ("/gpu:1", "/cpu:0", "GPU:1"),
        ("/job:localhost", "/job:localhost/cpu:1", "CPU:1"),
        ("", "/cpu:1", "CPU:1"),
    ],
)
def test_a_resource_overrides_its_user_or_takes_its_request(make, variable_on, user_on, expected):
    g = Graph()
    variable = make(g, on=variable_on)
    assert g.where(variable, g.op(variable, on=user_on)) == [expected, expected]


def test_an_unpinned_resource_takes_the_request_of_its_first_user():
    g = Graph()
    variable = g.resource()
    g.op(variable, on="/gpu:1")
    second = g.op(variable, on="/cpu:0")
    assert g.where(variable, second) == ["GPU:1", "GPU:1"]
    assert [(n.kind, n.node) for n in g.place().notices] == [("device-overridden", second)]


@both_kinds
@pytest.mark.parametrize(
    ("on", "kernels", "expected"), [("/gpu:1", CPU_ONLY, "CPU:0"), ("/cpu:0", GPU_ONLY, "GPU:0")]
)
def test_soft_placement_moves_a_resource_to_where_its_user_can_run(make, on, kernels, expected):
    g = Graph()
    variable = make(g, on=on)
    user = g.op(variable, kernels=kernels)
    assert g.where(variable, user, soft=True) == [expected, expected]
    assert [(n.kind, n.node, n.culprit) for n in g.place(soft=True).notices] == [
        ("resource-moved", variable, user)
    ]
    (conflict,) = g.place().conflicts
    assert (conflict.kind, conflict.culprit, conflict.pins[0].node) == ("no-kernel", user, variable)


def test_soft_placement_moves_a_user_to_its_resources_only_type():
    g = Graph()
    variable = g.ref(kernels=GPU_ONLY)
    assert g.where(g.op(variable, on="/cpu:0"), soft=True) == ["GPU:0"]


def test_soft_placement_never_moves_an_assigned_resource():
    g = Graph()
    variable = g.resource()
    g.op(variable, kernels=GPU_ONLY)
    assert g.conflicts(soft=True, assigned={variable: full("CPU:0")}) == ["no-kernel"]


def test_a_new_resource_joins_a_placed_one_only_when_soft():
    g = Graph()
    old, new = g.resource(), g.resource(on="/gpu:1")
    g.op(old, new)
    assigned = {old: full("GPU:0")}
    assert g.conflicts(assigned=assigned) == ["resource-edge-conflict"]
    assert g.where(new, soft=True, assigned=assigned) == ["GPU:0"]
    notices = g.place(soft=True, assigned=assigned).notices
    assert [notice.node for notice in notices if notice.is_tied_elsewhere] == [new]


def test_a_new_resource_cannot_join_a_placed_one_whose_group_starts_with_an_unplaced_op():
    g = Graph()
    initializer = g.op(g.op())
    old, new = g.resource(beside=[initializer]), g.resource(on="/gpu:1")
    g.op(old, new)
    (conflict,) = g.place(soft=True, assigned={old: full("GPU:0")}).conflicts
    assert (conflict.kind, [pin.node for pin in conflict.pins]) == ("unsatisfiable-group", [old, new])


def test_a_task_without_the_groups_only_type_fails():
    g = Graph()
    variable = g.ref(kernels=GPU_ONLY)
    g.op(variable, on="/job:ps")
    (conflict,) = g.place(CLUSTER, soft=True).conflicts
    assert (conflict.kind, conflict.culprit) == ("no-kernel", variable)


def test_1_15_needs_one_resource_name_to_specialise_the_other():
    g = Graph()
    both = g.op(g.resource(on="/job:ps"), g.resource(on="/cpu:0"))
    assert g.conflicts(hardware=CLUSTER, version="1.15") == ["resource-edge-conflict"]
    assert g.where(both, hardware=CLUSTER) == ["/job:ps/task:0/CPU:0"]


def test_2_22_adds_a_users_request_to_its_resources():
    g = Graph()
    user = g.op(g.resource(on="/job:ps"), on="/gpu:1")
    assert g.where(user, hardware=CLUSTER, version="1.15") == ["/job:ps/task:0/CPU:0"]
    (conflict,) = g.place(CLUSTER).conflicts
    assert (conflict.kind, conflict.wanted.short, len(conflict.pins)) == (
        "unsatisfiable-group",
        "/job:ps/GPU:1",
        2,
    )


@pytest.mark.parametrize("op", ["IdentityN", "MapDataset", "StatefulPartitionedCall", "While"])
def test_an_exempt_op_may_take_resources_on_different_devices(op):
    g = Graph()
    a, b = g.resource(on="/cpu:0"), g.resource(on="/gpu:1")
    assert g.where(a, b, g.op(a, b, op=op)) == ["CPU:0", "GPU:1", "GPU:0"]


@pytest.mark.parametrize(("version", "expected"), [("2.22", "CPU:1"), ("1.15", "CPU:0")])
def test_datasets_are_tied_on_2_22_only(version, expected):
    g = Graph()
    source = g.op(op="RangeDataset", gives=("variant",), on="/cpu:1")
    stage = g.op(source, op="BatchDatasetV2", gives=("variant",), on="/cpu:0")
    assert g.where(stage, version=version) == [expected]


@pytest.mark.parametrize(
    ("version", "element", "expected"),
    [
        ("2.22", "string", "CPU:0"),
        ("2.22", "float32", "GPU:0"),
        ("2.22", None, None),
        ("1.15", "string", "GPU:0"),
    ],
)
def test_a_consumer_of_a_list_of_strings_stays_on_the_host(version, element, expected):
    g = Graph()
    items = g.op(op="EmptyTensorList", gives=("variant",), attrs={"element_dtype": element})
    assert g.where(g.op(g.forward(items), op="TensorListLength"), version=version) == [expected]


def test_a_composite_resource_takes_an_unpinned_user_and_leaves_a_pinned_one():
    g = Graph()
    packed = g.resource(kernels=CPU_ONLY)
    free, pinned = g.op(packed), g.op(packed, on="/cpu:0")
    hardware = DeviceSet((full("CPU:0"), full("COMPOSITE:0")), LOCALHOST)
    placed = g.where(packed, free, pinned, hardware=hardware, assigned={packed: full("COMPOSITE:0")})
    assert placed == ["COMPOSITE:0", "COMPOSITE:0", "CPU:0"]


def test_the_chain_is_the_shortest_path_between_the_two_pins():
    g = Graph()
    first, middle, last = g.resource(on="/cpu:0"), g.resource(), g.resource(on="/gpu:0")
    g.op(first)
    one, other = g.op(first, middle), g.op(middle, last)
    (conflict,) = g.place().conflicts
    path = {(tie.source, tie.target) for tie in conflict.chain}
    assert path == {(first, one), (middle, one), (middle, other), (last, other)}


def test_independent_conflicts_are_all_found_and_knock_ons_are_not():
    g = Graph()
    a, b = g.resource(on="/cpu:0"), g.resource(on="/gpu:0")
    g.op(a, b, beside=[a, b])
    g.op(g.ref(on="/gpu:0"), g.ref(on="/gpu:1"))
    g.op(on="/gpu:7")
    healthy = g.op(on="/gpu:1")
    placement = g.place()
    assert [c.kind for c in placement.conflicts] == [*["resource-edge-conflict"] * 2, "missing-device"]
    assert placement.devices[healthy] == full("GPU:1")

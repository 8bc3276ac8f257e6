"""How the placer chooses a device for ops that nothing ties together."""

import pytest

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import LOCALHOST, DeviceSet
from placement.graphs import ANY, CPU_ONLY, GPU_ONLY, PREFERS_CPU, Graph, devices_of, full

CLUSTER = "ps=1:cpu=1;worker=2:cpu=1,gpu=1"
WITH_XLA = (("XLA_CPU", 5), ("CPU", 0))


@pytest.mark.parametrize(
    ("kernels", "on", "soft", "expected"),
    [
        (ANY, "", False, "GPU:0"),
        (CPU_ONLY, "", False, "CPU:0"),
        (PREFERS_CPU, "", False, "CPU:0"),
        (PREFERS_CPU, "/gpu:1", False, "GPU:1"),
        (ANY, "/job:localhost", False, "GPU:0"),
        (CPU_ONLY, "/job:localhost", False, "CPU:0"),
        (ANY, "/device:CPU:*", False, "CPU:0"),
        (CPU_ONLY, "/gpu:1", True, "CPU:0"),
        (GPU_ONLY, "/cpu:1", True, "GPU:0"),
        (ANY, "/gpu:11", True, "GPU:0"),
        (ANY, "/cpu:11", True, "GPU:0"),
    ],
)
def test_one_op(kernels, on, soft, expected):
    g = Graph()
    assert g.where(g.op(kernels=kernels, on=on), soft=soft) == [expected]


@pytest.mark.parametrize(
    ("kernels", "on", "kind", "soft_helps"),
    [
        (ANY, "/gpu:11", "missing-device", True),
        (ANY, "/device:gpu:0", "missing-device", True),
        (ANY, "/job:elsewhere", "missing-device", False),
        (ANY, "/job:localhost/replica:17", "missing-device", False),
        (ANY, "/colour:red", "malformed-device", False),
        (CPU_ONLY, "/gpu:0", "no-kernel", True),
        (GPU_ONLY, "/cpu:0", "no-kernel", True),
        ((), "", "no-kernel", False),
        ((), "/job:localhost/replica:0/task:0/gpu:0", "no-kernel", False),
    ],
)
def test_one_op_that_fails(kernels, on, kind, soft_helps):
    g = Graph()
    node = g.op(kernels=kernels, on=on)
    placement = g.place()
    (conflict,) = placement.conflicts
    assert (conflict.kind, conflict.node, conflict.soft_helps) == (kind, node, soft_helps)
    assert placement.devices[node] is None
    assert g.conflicts(soft=True) == ([] if soft_helps else [kind])


def test_a_missing_device_lists_those_that_are_there():
    g = Graph()
    g.op(on="/gpu:0")
    (conflict,) = g.place("cpu=1").conflicts
    assert (conflict.wanted.short, conflict.available) == ("GPU:0", (full("CPU:0"),))


def test_a_gpu_op_fails_on_a_machine_with_no_gpu():
    g = Graph()
    g.op(kernels=GPU_ONLY)
    assert g.conflicts(hardware="cpu=1", soft=True) == ["no-kernel"]


def test_nothing_places_on_no_devices():
    g = Graph()
    g.op()
    assert g.conflicts(hardware=DeviceSet((), LOCALHOST)) == ["no-kernel"]


@pytest.mark.parametrize("version", ["1.15", "2.22"])
def test_only_another_task_is_trusted_to_have_a_kernel(version):
    g = Graph()
    node = g.op(kernels=(), on="/job:worker/task:1/gpu:0")
    assert g.where(node, hardware=CLUSTER, version=version) == ["/job:worker/task:1/GPU:0"]
    g.op(kernels=(), on="/job:worker/task:0/gpu:0")
    assert g.conflicts(hardware=CLUSTER, version=version) == ["no-kernel"]


@pytest.mark.parametrize(("version", "job"), [("2.22", "worker"), ("1.15", "ps")])
def test_equal_devices_go_to_the_own_task_or_the_first_by_name(version, job):
    g = Graph()
    node = g.op(on="/job:*/cpu:0")
    hardware = devices_of(CLUSTER, "2.22")
    assert g.where(node, hardware=hardware, version=version) == [f"/job:{job}/task:0/CPU:0"]


def test_the_default_device_comes_first_where_it_has_a_kernel():
    g = Graph()
    nodes = g.op(), g.op(kernels=GPU_ONLY), g.op(on="/cpu:0")
    assert g.where(*nodes, default_device=full("CPU:1")) == ["CPU:1", "GPU:0", "CPU:0"]


def test_an_xla_device_is_used_only_when_asked_for():
    g = Graph()
    free, asking, assigned = (
        g.op(kernels=WITH_XLA),
        g.op(kernels=WITH_XLA, on="/device:XLA_CPU:0"),
        g.op(kernels=WITH_XLA),
    )
    hardware = DeviceSet((full("CPU:0"), full("XLA_CPU:0")), LOCALHOST)
    placed = g.where(free, asking, assigned, hardware=hardware, assigned={assigned: full("XLA_CPU:0")})
    assert placed == ["CPU:0", "XLA_CPU:0", "XLA_CPU:0"]


def test_an_assigned_device_beats_the_request():
    g = Graph()
    node = g.op(on="/gpu:0")
    assert g.where(node, assigned={node: full("CPU:1")}) == ["CPU:1"]


@pytest.mark.parametrize(
    ("device", "kind"),
    [(full("GPU:0"), "no-kernel"), (full("CPU:9"), "missing-device"), (DeviceName("gone"), "missing-device")],
)
def test_a_bad_assigned_device_fails_even_when_soft(device, kind):
    g = Graph()
    node = g.op(kernels=CPU_ONLY)
    assert g.conflicts(soft=True, assigned={node: device}) == [kind]


def test_a_partly_assigned_device_is_unknown():
    g = Graph()
    node = g.op()
    assert g.where(node, assigned={node: full("GPU:?")}) == [None]


@pytest.mark.parametrize("op", ["Shape", "Size", "Rank"])
def test_a_metadata_op_goes_beside_its_input(op):
    g = Graph()
    variable = g.ref(kernels=CPU_ONLY, on="/cpu:1")
    follower, pinned = g.op(variable, op=op, ref_inputs=()), g.op(variable, op=op, on="/gpu:1", ref_inputs=())
    assert g.where(follower, pinned) == ["CPU:1", "GPU:1"]


@pytest.mark.parametrize(
    ("generator", "consumers", "expected"),
    [
        ({}, ["/cpu:1"], "CPU:1"),
        ({}, ["/cpu:1", "/cpu:1"], "CPU:1"),
        ({}, ["/cpu:0", "/cpu:1"], "GPU:0"),
        ({}, [], "GPU:0"),
        ({"kernels": GPU_ONLY}, ["/cpu:1"], "GPU:0"),
        ({"on": "/cpu:0"}, ["/cpu:1"], "CPU:0"),
        ({"gives": ("float32", "float32")}, ["/cpu:1"], "GPU:0"),
    ],
)
def test_a_generator_goes_beside_its_consumers_if_it_can(generator, consumers, expected):
    g = Graph()
    source = g.op(**generator)
    for device in consumers:
        g.op(source, on=device)
    assert g.where(source) == [expected]


@pytest.mark.parametrize(
    ("version", "consumer", "expected"),
    [("2.22", "/cpu:1", "CPU:1"), ("2.22", "/gpu:1", "GPU:0"), ("1.15", "/cpu:1", "GPU:0")],
)
def test_an_identity_between_two_ops_on_one_device_joins_them_on_2_22(version, consumer, expected):
    g = Graph()
    between = g.forward(g.op(g.op(), on="/cpu:1"))
    g.op(between, on=consumer)
    assert g.where(between, version=version) == [expected]


def test_soft_placement_notes_why_it_moved_an_op():
    g = Graph()
    lacking, absent = g.op(kernels=CPU_ONLY, on="/gpu:0"), g.op(on="/gpu:5")
    notices = [(n.kind, n.node, n.culprit, n.device.short) for n in g.place(soft=True).notices]
    assert notices == [("op-moved", lacking, lacking, "CPU:0"), ("op-moved", absent, None, "GPU:0")]

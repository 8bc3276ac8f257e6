"""Unknown never makes an error, and never gives a wrong device."""

from random import Random

import pytest

from placelint.graph.devices import UNKNOWN, DeviceName
from placement.graphs import ANY, CPU_ONLY, GPU_ONLY, PREFERS_CPU, Graph, full

SETUPS = [
    ("cpu=1,gpu=2", ["", "", "", "/cpu:0", "/gpu:0", "/gpu:0", "/gpu:1", "/gpu:2", "/device:GPU:*"]),
    (
        "ps=2:cpu=1;worker=1:cpu=1,gpu=2",
        ["", "", "", "/cpu:0", "/gpu:1", "/job:ps", "/job:ps/task:1", "/job:worker", "/job:worker/gpu:0"],
    ),
]


def random_graph(random, requests):
    g = Graph()
    for _ in range(random.randint(2, 7)):
        fields = {
            "on": random.choice(requests),
            "kernels": random.choices([ANY, CPU_ONLY, GPU_ONLY, PREFERS_CPU], [12, 2, 1, 1])[0],
            "beside": [node for node in g.nodes if random.random() < 0.12],
        }
        if not g.nodes or random.random() < 0.35:
            random.choice([g.resource, g.ref, g.op])(**fields)
        elif random.random() < 0.2:
            g.forward(random.choice(g.nodes), **fields)
        else:
            g.op(
                *random.choices(g.nodes, k=random.randint(1, 2)), op=random.choice(["Op", "Shape"]), **fields
            )
    return g


def forget_something(random, graph):
    node = random.choice(graph.nodes)
    if random.random() < 0.25:
        node.kernels = None
    else:
        fields = random.sample(DeviceName._fields, random.choice([1, 1, 2, 5]))
        node.requested = node.requested._replace(**dict.fromkeys(fields, UNKNOWN))


@pytest.mark.parametrize("version", ["1.15", "2.22"])
@pytest.mark.parametrize("soft", [False, True])
def test_forgetting_a_field_adds_no_conflict_and_changes_no_device(version, soft, rounds=400):
    placed = 0
    for seed in range(rounds):
        random = Random(seed)
        hardware, requests = random.choice(SETUPS)
        g = random_graph(random, requests)
        options = {"soft": soft, "version": version}
        if not hardware.startswith("ps") and random.random() < 0.3:
            options["assigned"] = {g.nodes[0]: full(random.choice(["CPU:0", "GPU:1"]))}
        before = g.place(hardware, **options)
        if before.conflicts:
            continue
        placed += 1
        for _ in range(3):
            forget_something(random, g)
            after = g.place(hardware, **options)
            assert after.conflicts == [], seed
            assert all(after.devices[node] in (None, before.devices[node]) for node in g.nodes), seed
    assert placed > rounds / 4


def test_known_fields_still_clash_beside_unknown_ones():
    g = Graph()
    g.op(g.resource(on="/cpu:0"), g.resource(on="/gpu:?"))
    assert g.conflicts(soft=True) == ["resource-edge-conflict"]


def test_a_host_op_fails_on_whichever_gpu():
    g = Graph()
    g.op(kernels=CPU_ONLY, on="/gpu:?")
    assert g.conflicts() == ["no-kernel"]


def test_a_device_is_given_if_every_filling_leads_to_it():
    g = Graph()
    node = g.op(on="/gpu:?")
    assert g.where(node, hardware="cpu=1,gpu=1") == ["GPU:0"]
    assert g.where(node, hardware="cpu=1,gpu=2") == [None]

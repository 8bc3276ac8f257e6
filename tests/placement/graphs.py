"""Builds small graphs for the placer, with no models and no Python front end."""

from placelint.graph.devices import UNSET, parse_runtime
from placelint.graph.hardware import DeviceSet, cluster_devices, local_devices, parse_hardware
from placelint.graph.nodes import Function, Node, Output
from placelint.placement.placer import place
from placelint.source import Site, Source, Stack

ANY = (("GPU", 0), ("CPU", 0))
CPU_ONLY = (("CPU", 0),)
GPU_ONLY = (("GPU", 0),)
PREFERS_CPU = (("CPU", 2), ("GPU", 1))
PREFERS_GPU = (("GPU", 2), ("CPU", 1))
STACK = Stack(Site(Source("graph.py", ""), 0, 0))
LOCAL = "/job:localhost/replica:0/task:0"


def full(device):
    """`CPU:1` as a full name on the local machine."""
    return parse_runtime(f"{LOCAL}/device:{device}")


def devices_of(hardware, version="2.22"):
    if isinstance(hardware, DeviceSet):
        return hardware
    parsed = parse_hardware(hardware)
    if parsed.is_cluster:
        return cluster_devices(parsed, None, (), version)
    return local_devices(parsed.local_devices, version)


def outputs(inputs):
    return [each if isinstance(each, Output) else Output(each) for each in inputs]


class Graph:
    def __init__(self):
        self.nodes = []

    def op(self, *inputs, op="Op", on="", kernels=ANY, beside=(), gives=("float32",), **fields):
        """An op that takes every ref input by reference, unless `ref_inputs` says otherwise."""
        edges = outputs(inputs)
        fields.setdefault("ref_inputs", tuple(i for i, e in enumerate(edges) if e.dtype == "float32_ref"))
        requested = parse_runtime(on)
        node = Node(f"n{len(self.nodes)}", op, STACK, edges, gives, kernels, requested or UNSET, **fields)
        node.malformed, node.colocated_with = None if requested else on, tuple(beside)
        self.nodes.append(node)
        return node

    def resource(self, **fields):
        return self.op(op="VarHandleOp", gives=("resource",), **fields)

    def ref(self, **fields):
        return self.op(op="VariableV2", gives=("float32_ref",), **fields)

    def forward(self, source, **fields):
        return self.op(source, op="Identity", gives=(outputs([source])[0].dtype,), **fields)

    def argument(self, dtype="resource"):
        return self.op(op="_Arg", gives=(dtype,))

    def function(self, *results):
        return Function("f", self.nodes, [node for node in self.nodes if node.op == "_Arg"], outputs(results))

    def call(self, function, *inputs, **fields):
        gives = tuple(result.dtype for result in function.results)
        return self.op(*inputs, op="PartitionedCall", gives=gives, functions=(function,), **fields)

    def place(self, hardware="cpu=2,gpu=2", *, soft=False, version="2.22", **options):
        return place(self.nodes, devices_of(hardware, version), soft=soft, version=version, **options)

    def where(self, *nodes, **options):
        """The short device names of `nodes`, in a graph that must place."""
        placement = self.place(**options)
        assert placement.conflicts == []
        return [device and device.short for device in map(placement.devices.get, nodes)]

    def conflicts(self, **options):
        return [conflict.kind for conflict in self.place(**options).conflicts]

"""Splits a placed graph by device, with a `_Send` and a `_Recv` in place of each edge between two."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.source import HOLE

_CONTROL = -1


class DataType(NamedTuple):
    """An attribute that is a dtype, and so is written without quotes."""

    name: str


Attribute: TypeAlias = str | bool | int | DataType | tuple[str, ...]


class PartitionNode(NamedTuple):
    """A NodeDef of one device's graph."""

    name: str
    op: str
    inputs: tuple[str, ...]  # `name`, `name:1` or `^name`, all in the same partition.
    attrs: Mapping[str, Attribute]


def partition(devices: Mapping[Node, DeviceName]) -> dict[DeviceName, list[PartitionNode]]:
    """A name is unique only within its device. An edge from a node that is not given is left out."""
    partitioner = _Partitioner(devices)
    for node in devices:
        partitioner.add(node)
    return {device: part.nodes for device, part in partitioner.parts.items()}


class _Part:
    """One device's graph, under construction."""

    def __init__(self) -> None:
        self.nodes: list[PartitionNode] = []
        self._names: set[str] = set()
        self._counts: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        """Eager ops and a function's ops may share a name, and a computed name may be anything."""
        name = base = re.sub("/+", "/", re.sub(rf"[:^{HOLE}]", "_", wanted)) or "_"
        while name in self._names:
            self._counts[base] = self._counts.get(base, 0) + 1
            name = f"{base}_{self._counts[base]}"
        self._names.add(name)
        return name

    def add_after(self, source: str, op: str, inputs: tuple[str, ...], attrs: Mapping[str, Attribute]) -> str:
        number = self._counts[""] = self._counts.get("", -1) + 1
        name = self.claim(f"{source}/_{number}")
        self.nodes.append(PartitionNode(name, op, inputs, attrs))
        return name


class _Partitioner:
    """TensorFlow's `Partition`: a device receives each tensor once, however many of its ops use it."""

    def __init__(self, devices: Mapping[Node, DeviceName]) -> None:
        self._devices = devices
        self.parts = {device: _Part() for device in dict.fromkeys(devices.values())}
        self._names = {node: self.parts[device].claim(node.name) for node, device in devices.items()}
        self._received: dict[tuple[Node, int, DeviceName], str] = {}

    def add(self, node: Node) -> None:
        device = self._devices[node]
        edges = [*node.inputs, *((source, _CONTROL) for source in dict.fromkeys(node.control_inputs))]
        inputs = tuple(self._input(source, slot, device) for source, slot in edges if source in self._devices)
        attrs: dict[str, Attribute] = {
            label: DataType(dtype)
            for label in ("T", "dtype")
            if isinstance(dtype := node.attrs.get(label), str)
        }
        if anchors := [self._names[anchor] for anchor in node.colocated_with if anchor in self._names]:
            attrs["_class"] = tuple(f"loc:@{name}" for name in anchors)
        self.parts[device].nodes.append(PartitionNode(self._names[node], node.op, inputs, attrs))

    def _input(self, source: Node, slot: int, device: DeviceName) -> str:
        if self._devices[source] == device:
            return _reference(self._names[source], slot)
        if (source, slot, device) not in self._received:  # A tensor goes once to each device that needs it.
            self._received[source, slot, device] = self._transfer(source, slot, device)
        return self._received[source, slot, device]

    def _transfer(self, source: Node, slot: int, device: DeviceName) -> str:
        name, home = self._names[source], self._devices[source]
        sender, receiver = self.parts[home], self.parts[device]
        sent, dtype = _reference(name, slot), source.dtypes[slot] if 0 <= slot < len(source.dtypes) else None
        if slot == _CONTROL:  # Only a tensor can be sent, so an empty one stands for the signal.
            dtype = "float32"
            sent = sender.add_after(f"{name}/ctrl", "Const", (sent,), {"dtype": DataType(dtype)})
        shared: dict[str, Attribute] = {
            "tensor_name": f"edge_{len(self._received)}_{name}",
            "send_device": str(home),
            "send_device_incarnation": 1,
            "recv_device": str(device),
            "client_terminated": False,
        }

        def typed(label: str) -> dict[str, Attribute]:
            return {label: DataType(dtype.removesuffix("_ref"))} if dtype else {}

        sender.add_after(name, "_Send", (sent,), shared | typed("T"))
        received = receiver.add_after(name, "_Recv", (), shared | typed("tensor_type"))
        if slot == _CONTROL:
            return "^" + receiver.add_after(name, "Identity", (received,), typed("T"))
        return received


def _reference(name: str, slot: int) -> str:
    return f"^{name}" if slot == _CONTROL else f"{name}:{slot}" if slot else name

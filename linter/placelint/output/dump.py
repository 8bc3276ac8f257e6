"""Writes a placed graph as TensorFlow's debugger lays out a dump: one folder a device."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Output
from placelint.output.dump_encoding import delimited, graph_event
from placelint.output.survey import PlacedGraph
from placelint.placement.partitions import PartitionNode, partition
from placelint.project.errors import UsageError
from placelint.project.files.disk import read_bytes

_DEVICE_PREFIX = "_tfdbg_device_"
_GRAPH_PREFIX = "_tfdbg_graph_"
_SEAL_FIELD = 50_000  # `Event` has no such field, so a reader skips it.


def partitions_of(graph: PlacedGraph) -> dict[DeviceName, list[PartitionNode]]:
    """Of the ops whose device is known."""
    # An op may come from an earlier run than its input does, and each run has its own copies.
    copies = {op: replace(op.node) for op in graph.ops}
    latest = {node: copies[op] for node, op in graph.op_of.items()}
    for node in copies.values():
        node.inputs = [Output(latest.get(source, source), slot) for source, slot in node.inputs]
        node.control_inputs = tuple(latest.get(source, source) for source in node.control_inputs)
        node.colocated_with = tuple(latest.get(anchor, anchor) for anchor in node.colocated_with)
    return partition({node: device for op, node in copies.items() if (device := op.device) is not None})


def folder_name(device: DeviceName) -> str:
    return _DEVICE_PREFIX + str(device).replace(":", "_").replace("/", ",")


def write_dump(partitions: Mapping[DeviceName, Sequence[PartitionNode]], root: str) -> dict[DeviceName, str]:
    """Replaces an earlier dump of placelint's, and refuses to mix with any other. Returns the files."""
    now = time.time_ns() // 1000
    written: dict[DeviceName, str] = {}
    try:
        os.makedirs(root, exist_ok=True)
        earlier = _earlier_files(root)
        for device, nodes in partitions.items():
            path = os.path.join(root, folder_name(device), f"{_GRAPH_PREFIX}{now}")
            os.makedirs(os.path.dirname(path), exist_ok=True)
            event = graph_event(nodes, str(device), now / 1e6)
            with open(path, "xb") as file:
                written[device] = path
                file.write(event + _seal(event))
    except OSError as problem:
        _remove(list(written.values()))
        raise UsageError(f"cannot write {problem.filename or root}: {problem.strerror}") from None
    _remove(earlier)
    return written


def _earlier_files(root: str) -> list[str]:
    files = []
    for name in sorted(os.listdir(root)):
        if name.startswith(_DEVICE_PREFIX):
            folder = os.path.join(root, name)
            if os.path.islink(folder) or not os.path.isdir(folder):
                raise _foreign(folder)
            files += [os.path.join(folder, inner) for inner in sorted(os.listdir(folder))]
    for path in files:
        if not _is_sealed(path):
            raise _foreign(path)
    return files


def _foreign(path: str) -> UsageError:
    return UsageError(f"placelint did not write {path}, and leaves it alone; choose another --dump-root")


def _seal(event: bytes) -> bytes:
    """Ends each file, and shows that placelint wrote it and that nothing has changed it since."""
    return delimited(_SEAL_FIELD, b"placelint" + blake2b(event, digest_size=16).digest())


def _is_sealed(path: str) -> bool:
    if (
        os.path.islink(path)
        or not os.path.isfile(path)
        or not os.path.basename(path).startswith(_GRAPH_PREFIX)
    ):
        return False
    data, length = read_bytes(path), len(_seal(b""))
    return data[-length:] == _seal(data[:-length])


def _remove(paths: list[str]) -> None:
    for path in paths:
        try:
            os.remove(path)
        except OSError as problem:
            raise UsageError(f"cannot remove {path}: {problem.strerror}") from None
        with suppress(OSError):  # The folder goes only if that left it empty.
            os.rmdir(os.path.dirname(path))

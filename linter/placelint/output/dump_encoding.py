"""Writes a partition as TensorFlow's `Event` message. It needs too few fields to be worth protobuf."""

from __future__ import annotations

import struct
from collections.abc import Iterable

from placelint.placement.partitions import Attribute, DataType, PartitionNode

_VARINT, _FIXED_64, _DELIMITED = 0, 1, 2
# In the order of their numbers in TensorFlow's `DataType`, from 1.
_DATA_TYPES = (
    *("float32", "float64", "int32", "uint8", "int16", "int8", "string", "complex64", "int64", "bool"),
    *("qint8", "quint8", "qint32", "bfloat16", "qint16", "quint16", "uint16", "complex128", "float16"),
    *("resource", "variant", "uint32", "uint64"),
)


def graph_event(nodes: Iterable[PartitionNode], device: str, seconds: float) -> bytes:
    graph = b"".join(delimited(1, _node(node, device)) for node in nodes)
    return _tag(1, _FIXED_64) + struct.pack("<d", seconds) + delimited(4, graph)


def delimited(field: int, value: bytes | str) -> bytes:
    data = value.encode(errors="replace") if isinstance(value, str) else value
    return _tag(field, _DELIMITED) + _varint(len(data)) + data


def _node(node: PartitionNode, device: str) -> bytes:
    fields = [delimited(1, node.name), delimited(2, node.op)]
    fields += [delimited(3, given) for given in node.inputs]
    fields.append(delimited(4, device))
    for name, value in sorted(node.attrs.items()):
        if encoded := _attribute(value):
            fields.append(delimited(5, delimited(1, name) + delimited(2, encoded)))
    return b"".join(fields)


def _attribute(value: Attribute) -> bytes:
    """Empty for a dtype that has no number here."""
    match value:
        case DataType(name):
            return _number(6, _DATA_TYPES.index(name) + 1) if name in _DATA_TYPES else b""
        case bool():
            return _number(5, value)
        case int():
            return _number(3, value)
        case str():
            return delimited(2, value)
        case _:
            return delimited(1, b"".join(delimited(2, item) for item in value))


def _number(field: int, value: int) -> bytes:
    return _tag(field, _VARINT) + _varint(value)


def _tag(field: int, wire_type: int) -> bytes:
    return _varint(field << 3 | wire_type)


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])

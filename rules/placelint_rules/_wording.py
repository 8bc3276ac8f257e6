"""How messages name ops, devices and the soft placement switch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.placement import ops
from placelint.source import assigned_name
from placelint.tensorflow import catalog
from placelint.trace import Execution

ON_CPU = '`with tf.device("/cpu:0"):`'
_MAX_LISTED = 6
_UNNAMED = re.compile(r"(.*/)?[Vv]ariable(_[0-9]+)?")


def called(node: Node) -> str:
    """A variable by its name, or by the Python name that it is given; any other op by its type."""
    if node.op == "Const":
        return f"a {node.dtypes[0]} constant" if node.dtypes and node.dtypes[0] else "a constant"
    if not ops.makes_resource(node):
        return node.op
    is_unnamed = _UNNAMED.fullmatch(node.name)
    return f"`{(is_unnamed and assigned_name(node.stack.site)) or node.name}`"


def both_called(first: Node, second: Node) -> tuple[str, str]:
    """Two names that differ, even for two ops that one line makes."""
    if called(first) != called(second):
        return called(first), called(second)
    if first.name != second.name:
        return f"`{first.name}`", f"`{second.name}`"
    return f"one {called(first)}", "another"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], joint: str = "and") -> str:
    distinct = list(dict.fromkeys(items))
    if len(distinct) > _MAX_LISTED:
        distinct[_MAX_LISTED - 1 :] = [f"{len(distinct) - _MAX_LISTED + 1} more"]
    *most, last = distinct or ["nothing"]
    return f"{', '.join(most)} {joint} {last}" if most else last


def listed_devices(devices: Sequence[DeviceName], joint: str = "and") -> str:
    return listed((each.short for each in sorted(devices, key=_by_number) if each.type != "XLA_CPU"), joint)


def _by_number(device: DeviceName) -> tuple[str, ...]:
    return tuple(str(field).zfill(8) for field in device)


def scope_for(device: DeviceName) -> str:
    """The statement that asks for a device."""
    short = device.short
    return f'`with tf.device("{short if short.startswith("/") else "/" + short}"):`'


def device_literal(device: DeviceName) -> str:
    """The device as programs usually write it."""
    text = re.sub(r"(^|/)([CG]PU):", lambda found: f"/{found[2].lower()}:", device.short)
    return f'"{text if device.type in (None, "CPU", "GPU") and device.id is not None else device}"'


def dtype_of(node: Node, version: str) -> str | None:
    """The dtype that selects the op's kernel."""
    dtype = node.attrs.get(catalog.load(version).type_attr(node.op) or "")
    return dtype if isinstance(dtype, str) else None


def lacks_kernel(node: Node, device_type: str | None, version: str) -> str:
    """Says that an op cannot run on a type of device, naming its dtype if another dtype could."""
    kind = f"{device_type} kernel" if device_type else "kernel for any device here"
    if device_type in dict(node.kernels or ()):
        return f"{node.op} handles data that cannot leave host memory"
    dtype = dtype_of(node, version)
    if ops.makes_resource(node):
        subject = f"the {dtype} variable" if dtype and ops.is_variable(node) else f"the {node.op}"
        return f"{subject} {called(node)} has no {kind}"
    if node.op == "Const":
        return f"{called(node)} has no {kind}"
    depends_on_dtype = dtype and catalog.load(version).kernels(node.op, {}) is None
    if depends_on_dtype and device_type:
        return f"{node.op} has no {kind} for {dtype}"
    return f"{node.op}{f' of {dtype}' if depends_on_dtype else ''} has no {kind}"


def soft_switch(execution: Execution) -> str:
    if execution.kind in ("session", "unrun"):
        return "`allow_soft_placement=True` in the session's config"
    return "`tf.config.set_soft_device_placement(True)`"

"""Ops and edges, with the scopes and the user's line that made each."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from placelint.graph.devices import UNSET, DeviceName
from placelint.source import Stack

# The device types that have a kernel for an op, each with that kernel's priority.
Kernels: TypeAlias = tuple[tuple[str, int], ...]


@dataclass(eq=False, slots=True)
class DeviceScope:
    """One entered `tf.device`. The innermost one, through `outer`, is a whole stack."""

    shown: str  # The device as written, or `name<file, line>` for a device function.
    stack: Stack
    outer: DeviceScope | None = None
    by_user: bool = True  # False if a library opened it; `stack` is then the call into that library.


@dataclass(eq=False, slots=True)
class ColocationScope:
    """One entered `colocate_with`."""

    anchor: Node
    stack: Stack
    by_user: bool = True


class Output(NamedTuple):
    """One output of an op: a tensor, and so the source of an edge."""

    node: Node
    position: int = 0

    @property
    def dtype(self) -> str | None:
        return self.node.dtypes[self.position]


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """One op. None stands for unknown in `dtypes` and `kernels`, and unknown never makes a conflict."""

    name: str
    op: str
    stack: Stack
    inputs: list[Output] = field(default_factory=list)
    dtypes: tuple[str | None, ...] = ()  # One an output: "float32", "float32_ref", "resource", ...
    kernels: Kernels | None = None
    requested: DeviceName = UNSET
    malformed: str | None = None  # The device text, if the runtime cannot parse it.
    ref_inputs: tuple[int, ...] = ()  # The positions of the inputs that the op takes by reference.
    control_inputs: tuple[Node, ...] = ()
    colocated_with: tuple[Node, ...] = ()  # The `_class` attribute, in TensorFlow's order.
    device_scope: DeviceScope | None = None
    colocation_scopes: tuple[ColocationScope, ...] = ()
    attrs: dict[str, Any] = field(default_factory=dict)
    stateful: bool = False
    functions: tuple[Function, ...] = ()  # The bodies that the op calls.
    internal: bool = False  # A library made it on the way to something else; the user never sees it.
    is_certain: bool = False  # TensorFlow surely makes this very op, and not just something like it.
    lacks_xla_kernel: bool = False  # It asks for an XLA device, which cannot run it.

    def __repr__(self) -> str:
        return f"<{self.op} {self.name}>"


_fields_of = attrgetter(*Node.__match_args__)


def copy_of(node: Node) -> Node:
    """A shallow copy, in a fraction of the time that `copy` or `replace` takes."""
    return Node(*_fields_of(node))


@dataclass(eq=False, slots=True)
class Function:
    """A traced body. `arguments` are its `_Arg` nodes, in the order of the calling op's inputs."""

    name: str
    nodes: list[Node]
    arguments: list[Node]
    results: list[Output]
    possible_results: tuple[Output, ...] = ()  # What it may return through code that was not followed.

"""A graph under construction, with the scopes that are open in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Final, Literal, NamedTuple, TypeVar

from placelint.graph.devices import (
    ANYWHERE,
    UNKNOWN,
    UNSET,
    WILDCARD,
    DeviceName,
    parse_runtime,
)
from placelint.graph.nodes import ColocationScope, DeviceScope, Node, Output
from placelint.interpreter.modelling import Value, active
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.tensorflow.runtime.graphs import Graph
    from placelint.tensorflow.runtime.state import Runtime
    from placelint.tensorflow.runtime.tensors import Operation, Tensor

# The type of an op that stands for whatever code that was not followed may have made.
OPAQUE: Final = "?"
# Takes the place of a "?" that the program wrote in a device name, which must not pass for UNKNOWN.
WRITTEN_QUESTION_MARK: Final = "\uff1f"
_State = TypeVar("_State")
_UNCOUNTED = -1
_STEPS_FOR_AN_OP = 8


class DeviceFrame(NamedTuple):
    """One entry of a device stack."""

    scope: DeviceScope | None
    outer: DeviceFrame | None
    name: DeviceName = UNSET
    choose: Callable[[Node], str] | None = None  # A device function.
    merged: DeviceName | None = UNSET  # What the whole stack gives, if it holds no function.

    @staticmethod
    def named(name: DeviceName, scope: DeviceScope | None, outer: DeviceFrame | None) -> DeviceFrame:
        below = UNSET if outer is None else outer.merged
        return DeviceFrame(scope, outer, name, None, None if below is None else below.overlay(name))


class ModelStates(dict[type, Value]):
    """One instance of each class in which some model keeps its own state, made when first asked for."""

    def __missing__(self, kind: type) -> Value:
        return self.setdefault(kind, kind())


@dataclass
class GraphStore:
    """What a graph shares with the functions that are traced in it."""

    collections: dict[Value, list[Value]] = field(default_factory=dict)
    is_open: bool = False  # Code that was not followed may have made variables.
    states: ModelStates = field(default_factory=ModelStates)


class GraphBuilder:
    """A `tf.Graph`, a function's graph or the eager context, with the scopes that new ops fall under."""

    def __init__(
        self, runtime: Runtime, kind: Literal["graph", "function", "eager"], outer: GraphBuilder | None = None
    ) -> None:
        self.runtime = runtime
        self.is_eager = kind == "eager"
        self.is_function = kind == "function"
        self.outer = outer
        self.shared: GraphStore = runtime.default_graph.shared if self.is_function else GraphStore()
        self.nodes: list[Node] = []
        self.name_prefix = ""
        self.devices: DeviceFrame | None = None
        self.suspended: tuple[DeviceFrame | None, ...] = ()  # The device stack outside each `colocate_with`.
        self.colocations: tuple[ColocationScope, ...] = ()
        self.control_inputs: tuple[Node, ...] = ()
        self.captures: dict[Output, tuple[Tensor, Tensor]] = {}  # The tensor outside, and its stand-in here.
        self.aliases: dict[
            Output, Tensor | None
        ] = {}  # Stand-ins that replace a capture; None where unknown.
        self.named_parameters: set[Node] = set()  # Those that keep their names in the finished function.
        # The one object that the user's code sees for the graph, and for each op and output.
        self.model: Graph | None = None
        self.operations: dict[Node, Operation] = {}
        self.tensors: dict[Output, Tensor] = {}
        self.absent_inputs: dict[str | None, Tensor] = {}  # By dtype; see `emitting.absent`.
        self.parameter_labels: dict[Node, Node] = {}  # What colocating with each parameter ties an op to.
        self.is_consumed = False  # A session ran it, or the program exported or dropped it.
        self.has_escaped = False
        self.stages_conditions = False  # AutoGraph is on.
        self._names: dict[str, int] = {}

    def state(self, kind: type[_State]) -> _State:
        """This graph's instance of a class in which some model keeps its own state."""
        found: _State = self.shared.states[kind]
        return found

    def unique_name(self, name: str, *, mark: bool = True) -> str:
        if name.endswith("/"):
            return name[:-1]
        full = self.name_prefix + name
        if self.is_eager:
            return full
        key, names = full.lower(), self._names
        count = names.get(key, 0)
        if count == _UNCOUNTED:
            return f"{full}_{HOLE}"
        if mark:
            names[key] = count + 1
            if active.machine.journals:
                active.machine.advancing((id(self), key), partial(names.__setitem__, key, _UNCOUNTED))
        if not count:
            return full
        while f"{key}_{count}" in names:
            count += 1
        if mark:
            names[f"{key}_{count}"] = 1
        return f"{full}_{count}"

    def add(self, node: Node, *, certain: bool = True) -> Node:
        """Gives a new op the device and colocation of the open scopes. It may not exist unless `certain`."""
        machine, runtime = active.machine, self.runtime
        machine.steps_left -= _STEPS_FOR_AN_OP
        if machine.steps_left < 0:
            machine.spend(0)
        machine.growth += 1
        if self.control_inputs:
            node.control_inputs += self.control_inputs
        if not node.internal:
            node.internal = runtime.library_depth > 0 or machine.frame.module.source.installed_in is not None
        if (devices := self.devices) is not None:
            node.device_scope = devices.scope
            if devices.merged is not None and node.requested is UNSET and not self.is_eager:
                node.requested, node.malformed = _as_the_runtime_reads(devices.merged)
            else:
                self._apply_devices(node, devices)
        if self.colocations:
            self._apply_colocations(node)
        if not certain:
            node.requested, node.malformed, node.colocated_with = blurred(node.requested), None, ()
        for use in runtime.open_scopes:
            use.ops += 1
        for recorded in runtime.recordings:
            recorded.add(node)
        if not self.is_eager:
            self.nodes.append(node)
        elif certain:
            runtime.startup.start()
        return node

    def _apply_devices(self, node: Node, innermost: DeviceFrame) -> None:
        text: str | None = None  # A function's answer, which only an outer string scope tidies.
        frame: DeviceFrame | None = innermost
        while frame is not None:
            if frame.choose is not None:
                text = frame.choose(node)
                parsed = self.runtime.parse_device(text)
                node.requested, node.malformed = (ANYWHERE, text) if parsed is None else (parsed, None)
            elif frame.merged is not None:
                node.requested = frame.merged.overlay(node.requested)
                if frame.merged != UNSET and text is not None and self.runtime.parse_device(text):
                    text = None
                break
            else:
                node.requested, text = frame.name.overlay(node.requested), None
            frame = frame.outer
        written = _written(node.requested) if text is None else text.replace(UNKNOWN, WRITTEN_QUESTION_MARK)
        as_python_reads_it = node.requested
        ask_for(node, written)
        if self.is_eager and WILDCARD in as_python_reads_it:
            # Eager code looks a device up by its whole name.
            takes_it = as_python_reads_it.job != WILDCARD and self.runtime.behaviour.eager_takes_any_type
            node.requested = node.requested if takes_it else as_python_reads_it

    def _apply_colocations(self, node: Node) -> None:
        scopes = node.colocation_scopes = self.colocations
        groups: dict[Node, None] = {}
        for scope in reversed(scopes) if self.runtime.behaviour.outermost_colocation_wins else scopes:
            anchor = scope.anchor
            groups.update(dict.fromkeys(anchor.colocated_with or (anchor,)))
            if anchor.requested != UNSET:
                may_be_unset = blurred(anchor.requested) == anchor.requested
                keeps_own = may_be_unset and node.requested != UNSET
                node.requested = ANYWHERE if keeps_own else anchor.requested
                node.malformed = anchor.malformed
        node.colocated_with = tuple(sorted(groups, key=_name_of) if len(groups) > 1 else groups)


_written = lru_cache(maxsize=4096)(DeviceName.__str__)
_name_of = attrgetter("name")


def ask_for(node: Node, written: str) -> None:
    """Gives an op the device that the runtime reads in `written`, which Python may read otherwise."""
    node.requested, node.malformed = _read(written, node.requested)


def _read(written: str, fallback: DeviceName) -> tuple[DeviceName, str | None]:
    """The device, and the text if it is malformed."""
    name = parse_runtime(written)
    if name is not None:
        return name, None
    malformed = written.replace(WRITTEN_QUESTION_MARK, UNKNOWN)
    return ANYWHERE if WRITTEN_QUESTION_MARK in written else fallback, malformed


@lru_cache(maxsize=4096)
def _as_the_runtime_reads(name: DeviceName) -> tuple[DeviceName, str | None]:
    requested = name.overlay(UNSET)
    return _read(_written(requested), requested)


@lru_cache(maxsize=4096)
def device_text(device: DeviceName) -> str:
    """A device as the user's code sees it."""
    if device.is_known:
        return _written(device)
    known = DeviceName._make(None if part == UNKNOWN else part for part in device)
    if known.type is None:
        known = known._replace(id=None)
    # A hole before a part may hold the earlier fields, and one after it the later ones.
    tail = str(known).replace(":*", f":{HOLE}") if device.id == UNKNOWN else str(known)
    if known.type is None:
        return tail + ("/" + HOLE if tail else HOLE)
    return tail if UNKNOWN not in device[:3] else HOLE + tail


@lru_cache(maxsize=4096)
def blurred(device: DeviceName) -> DeviceName:
    """The request of an op that may not exist."""
    return DeviceName._make(None if part is None else UNKNOWN for part in device)

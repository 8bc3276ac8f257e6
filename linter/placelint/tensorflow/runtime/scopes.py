"""Device, colocation, name and control scopes.

Models open them with `on_device`, `colocated`, `named`, `after` and `init_scope`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from typing import Literal

from placelint.graph.devices import ANYWHERE, UNKNOWN, UNSET, DeviceName
from placelint.graph.hardware import LOCALHOST
from placelint.graph.nodes import ColocationScope, DeviceScope, Node
from placelint.interpreter.modelling import Model, Unknown, Value, collect, current
from placelint.source import HOLE, Site
from placelint.tensorflow.runtime.device_functions import chooser, describe
from placelint.tensorflow.runtime.device_spec import DeviceSpec
from placelint.tensorflow.runtime.eager import device_of
from placelint.tensorflow.runtime.emitting import as_name, captured, opaque
from placelint.tensorflow.runtime.graph_builder import OPAQUE, DeviceFrame, GraphBuilder, device_text
from placelint.tensorflow.runtime.placing import reject
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operation, Tensor
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration
from placelint.trace import Rejection, ScopeUse

_set_plainly = object.__setattr__  # Past any `__setattr__` that the user's subclass has.


def _host() -> DeviceName:
    """What fills the fields that an eager scope leaves open."""
    return (runtime().state(DeviceConfiguration).own_task or LOCALHOST)._replace(type="CPU", id=0)


class Scope(Model):
    """Hands a model's context manager to the user's code."""

    def __init__(self, start: Callable[[], AbstractContextManager[Value]]) -> None:
        self.start_ = start
        self.open_: list[AbstractContextManager[Value]] = []

    def __enter__(self) -> Value:
        manager = self.start_()
        value = manager.__enter__()
        self.open_.append(manager)
        return value

    def __exit__(self, *_: Value) -> None:
        if self.open_:
            self.open_.pop().__exit__(None, None, None)


class _SeenScopes(set[tuple[Site, object]]):
    """A loop is worth unrolling for as long as it opens scopes that are new."""


class replacing:
    """Sets attributes for a while. This and `named` are classes because nearly every op enters them."""

    def __init__(self, owner: object, **fields: object) -> None:
        self._owner, self._fields = owner, fields

    def __enter__(self) -> None:
        owner = self._owner
        self._before: dict[str, object] = {}
        for name, value in self._fields.items():
            self._before[name] = getattr(owner, name)
            _set_plainly(owner, name, value)

    def __exit__(self, *_: object) -> None:
        for name, value in self._before.items():
            _set_plainly(self._owner, name, value)


def _users_scope(
    kind: Literal["device", "colocation"],
    is_resolved: bool,
    start: Callable[[ScopeUse | None], AbstractContextManager[None]],
) -> Scope:
    machine, state = current(), runtime()
    if machine.installed_package:
        return Scope(lambda: start(None))
    use = ScopeUse(kind, machine.stack(), is_resolved)
    state.trace.scopes.append(use)

    @contextmanager
    def entered() -> Iterator[None]:
        decided = len(machine.decisions)
        with start(use):
            use.is_entered = True
            state.open_scopes.append(use)
            try:
                yield
            finally:
                state.open_scopes[:] = [other for other in state.open_scopes if other is not use]
                use.is_left = True
                use.is_opaque |= len(machine.decisions) > decided

    return Scope(entered)


def _is_function(target: Value) -> bool:
    return callable(target) and not isinstance(target, Unknown)


@contextmanager
def on_device(
    target: Value, use: ScopeUse | None = None, graph: GraphBuilder | None = None, *, names_only: bool = False
) -> Iterator[None]:
    """`tf.device`. `use` is given if the user's code opened it."""
    state = runtime()
    graphs = [graph or state.graph]
    # A function's variables are made outside it, and take the same device.
    if graph is None and graphs[0].is_function and state.outermost.is_eager and not _is_function(target):
        graphs.append(state.eager)
    before = [each.devices for each in graphs]
    try:
        for each in graphs:
            # An unknown caller may be building a graph, which takes more than eager code does.
            checks = each is graphs[0] and not (
                state.assumptions.has_unknown_caller
                and each.is_eager
                and not names_only
                and _is_function(target)
            )
            each.devices = _frame(target, each, use, names_only or each.is_eager, checks)
        yield
    finally:
        for each, frame in zip(graphs, before, strict=True):
            each.devices = frame


def _frame(
    target: Value, graph: GraphBuilder, use: ScopeUse | None, names_only: bool, checks: bool
) -> DeviceFrame:
    machine, outer = current(), graph.devices
    stack = use.stack if use else machine.stack()
    text = target.to_string() if isinstance(target, DeviceSpec) else target
    shown = text if isinstance(text, str) else "None" if text is None else describe(text)
    scope = DeviceScope(shown.replace(HOLE, "?"), stack, outer and outer.scope, use is not None)
    if use and checks:
        use.scope = scope
        seen = runtime().state(_SeenScopes)
        machine.milestones += (stack.site, shown) not in seen
        seen.add((stack.site, shown))
    if text is None:
        return DeviceFrame(scope, None)
    name: DeviceName | None = ANYWHERE
    if isinstance(text, str):
        name = runtime().parse_device(text)
        if name is not None and name.job == "" and machine.has_empty_inputs:
            name = name._replace(job=UNKNOWN)  # From a flag that whoever runs the program must set.
        if name is not None and graph.is_eager and (name != UNSET or use):
            name = name if outer and outer.merged != UNSET else _host().overlay(name)
        if name is None and checks:
            reject(Rejection("malformed-name", stack, text), ValueError("Unknown attribute in a device"))
    elif _is_function(text) or (isinstance(text, Unknown) and not names_only):
        if not names_only:
            return DeviceFrame(scope, outer, choose=chooser(text, scope), merged=None)
        if checks:
            reject(Rejection("function-as-device", stack), RuntimeError("tf.device takes no functions"))
    elif not graph.is_eager and type(text) is int and text == 0:
        name = UNSET
    elif checks and (
        type(text) in (int, float, list, tuple, dict) or getattr(type(text), "is_physical_", False)
    ):
        kind = "PhysicalDevice" if isinstance(text, Model) else type(text).__name__
        reject(Rejection("not-a-device", stack, kind), ValueError("Expecting a string device name"))
    return DeviceFrame.named(name or ANYWHERE, scope, outer)


def users_device_scope(
    target: Value, graph: GraphBuilder | None = None, *, names_only: bool = False
) -> Scope:
    """A `tf.device` that the user wrote. With `names_only` it takes no device function."""
    if isinstance(getattr(target, "name", None), str) and getattr(type(target), "is_logical_", False):
        # Only eager code takes the object itself. A graph tries to parse it.
        target = target.name if runtime().graph.is_eager else f"LogicalDevice(name={target.name!r})"
    text = target.to_string() if isinstance(target, DeviceSpec) else target
    name = runtime().parse_device(text) if isinstance(text, str) else UNSET
    if (graph or runtime().graph).is_eager:
        runtime().startup.start()
    is_resolved = not isinstance(target, Unknown) and name != ANYWHERE
    return _users_scope(
        "device", is_resolved, lambda use: on_device(target, use, graph, names_only=names_only)
    )


def anchor_of(target: Value) -> Node | None:
    """The op that `colocate_with(target)` names, in whichever graph it is, or None if it is unknown."""
    if isinstance(target, IndexedSlices):
        target = target.values
    if hasattr(type(target), "handle_"):
        target = target.handle_
    return target.node_ if isinstance(target, Tensor | Operation) and target.node_.op != OPAQUE else None


@contextmanager
def colocated(target: Value, ignore_existing: Value = False, use: ScopeUse | None = None) -> Iterator[None]:
    """`colocate_with`."""
    graph = runtime().graph
    stack = use.stack if use else current().stack()
    anchor = anchor_of(target)
    if graph.is_eager:
        device = device_text(ANYWHERE if anchor is None else device_of(anchor))
        with nullcontext() if target is None else on_device(device):
            yield
        return
    if target is None and ignore_existing is False:
        reject(Rejection("not-an-op", stack), ValueError("Trying to reset colocation"))
    scopes = () if ignore_existing else graph.colocations
    if target is not None:
        here = opaque().node_ if anchor is None else _anchor_here(target, anchor, graph)
        scopes += (ColocationScope(here, stack, use is not None),)
        if use:
            use.scope = scopes[-1]
    with replacing(graph, colocations=scopes, devices=None, suspended=(*graph.suspended, graph.devices)):
        yield


def uncolocated() -> AbstractContextManager[None]:
    """`colocate_with(None, ignore_existing=True)`, which surrounds every read of a variable."""
    graph = runtime().graph
    if graph.is_eager:
        return nullcontext()
    return replacing(graph, colocations=(), devices=None, suspended=(*graph.suspended, graph.devices))


def _anchor_here(target: Value, anchor: Node, graph: GraphBuilder) -> Node:
    handle = getattr(target, "handle_", target)
    if not isinstance(handle, Tensor) or not graph.is_function:
        return anchor
    if handle.graph_ is graph:
        is_renamed = anchor.op == "_Arg" and anchor not in graph.named_parameters
        return _label(anchor, UNSET, graph) if is_renamed else anchor
    if not handle.graph_.is_eager and handle is target:
        return anchor
    stand_in = captured(handle).node_
    if not runtime().behaviour.captured_anchors_keep_device:
        return stand_in
    return _label(stand_in, device_of(anchor) if handle.graph_.is_eager else anchor.requested, graph)


def _label(parameter: Node, device: DeviceName, graph: GraphBuilder) -> Node:
    """What a function's ops are colocated with in place of a parameter, and take `device` from.

    Colocation goes by name. Captures and names with capitals are changed when the function is made, so
    their ops end up tied only to each other.
    """
    label = replace(parameter, requested=device)
    if parameter in graph.named_parameters:
        label.colocated_with = (parameter,)
    return graph.parameter_labels.setdefault(parameter, label)


def users_colocation(op: Value, ignore_existing: Value = False) -> Scope:
    """A `colocate_with` that the user wrote, and that the rules will hear of."""
    is_resolved = op is None or anchor_of(op) is not None
    return _users_scope("colocation", is_resolved, lambda use: colocated(op, ignore_existing, use))


class named:
    """`name_scope`. Passing what it yields as an op's name gives the op the scope's own name."""

    def __init__(self, name: Value, default: str = "", graph: GraphBuilder | None = None) -> None:
        self._text, self._chosen = as_name(name, default), graph

    def __enter__(self) -> str:
        graph = self._graph = self._chosen or runtime().graph
        self._before = graph.name_prefix
        graph.name_prefix = graph.unique_name(self._text) + "/" if self._text else ""
        return graph.name_prefix

    def __exit__(self, *_: object) -> None:
        self._graph.name_prefix = self._before


@contextmanager
def after(inputs: Value, graph: GraphBuilder | None = None) -> Iterator[None]:
    """`control_dependencies`. None clears them."""
    graph = graph or runtime().graph
    waited: tuple[Node, ...] = ()
    if inputs is not None and not graph.is_eager:
        parts = [getattr(part, "pending_", part) for part in collect(inputs)]
        nodes = [
            part.node_ for part in parts if isinstance(part, Tensor | Operation) and part.graph_ is graph
        ]
        waited = (*graph.control_inputs, *nodes)
    with replacing(graph, control_inputs=waited):
        yield


@contextmanager
def init_scope() -> Iterator[None]:
    """Steps out of any functions that are being traced."""
    state = runtime()
    inner, outer = state.graph, state.outermost
    devices = outer.devices if outer.is_eager else state.lifted_devices()
    with (
        state.building(outer),
        replacing(outer, devices=devices, name_prefix=inner.name_prefix, control_inputs=()),
    ):
        yield


@contextmanager
def under_unknown_scope() -> Iterator[None]:
    """Whatever fields the scopes inside leave open may be set by one that the analysis cannot see."""
    state = runtime()
    for use in state.open_scopes:
        use.is_opaque = True
    with ExitStack() as scopes:
        for graph in {state.graph, state.eager}:
            frame = DeviceFrame.named(ANYWHERE, graph.devices and graph.devices.scope, None)
            scopes.enter_context(replacing(graph, devices=frame))
        yield

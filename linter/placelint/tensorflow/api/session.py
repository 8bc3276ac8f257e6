"""Sessions: which devices one sees, and what it places when it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count

from placelint.graph.devices import ANYWHERE, DeviceName, parse_runtime
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node, Output
from placelint.graph.walks import needed_by
from placelint.interpreter.modelling import (
    MachineFact,
    Model,
    TensorValue,
    Unknown,
    Value,
    call,
    current,
    get_attribute,
    is_vague,
    sources_of,
)
from placelint.placement.additions import PlacedGraph
from placelint.placement.inlining import inline_calls
from placelint.placement.ops import CALLS
from placelint.source import HOLE
from placelint.tensorflow.api.config_proto import field
from placelint.tensorflow.api.python_callbacks import run_scheduled
from placelint.tensorflow.runtime.function_calls import run_placed
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.graphs import Graph
from placelint.tensorflow.runtime.layouts import fails_on_cpu
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.placing import execute, placement_error, record, settled
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope
from placelint.tensorflow.runtime.session_runs import ExecutedOps, awaited
from placelint.tensorflow.runtime.state import RunsFetches, runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor
from placelint.tensorflow.runtime.unseen_code import FETCH, note_use
from placelint.tensorflow.runtime.visible_devices import (
    DeviceCounts,
    listed_cards,
    logical_counts,
    machine_devices,
    physical_counts,
    remote_devices,
)
from placelint.trace import Execution, SessionRun

_FEW_OPS = 500  # A session that has placed no more than this in all places its whole graph again.
_OWN_TASK = re.compile(r"/job:(\w+)/replica:0/task:(\d+)$")


class Servers:
    """What the servers that this run has started say about its sessions."""

    may_be_soft = False  # A server's config supplies the defaults of the sessions that it serves.


@models("python.client.session.BaseSession")
class BaseSession(Model):
    """Reads its config when it is made, and places its graph at each run that finds the graph larger."""

    def __init__(self, target: Value = "", graph: Value = None, config: Value = None) -> None:
        state = runtime()
        self.graph_: GraphBuilder = graph.graph_ if isinstance(graph, Graph) else state.default_graph
        self.is_blind_ = graph is not None and not isinstance(graph, Graph)
        note_use(graph, "session's graph")
        note_use(config, "session's config")
        self.target_ = target.decode(errors="replace") if isinstance(target, bytes) else target
        self.is_local_ = target is None or (isinstance(target, str | bytes) and not target)
        self.site_ = current().site()
        self.soft_ = _softness(config, self.is_local_)
        self.counts_ = _visible_counts(config)
        self.filters_ = [] if config is None else field(config, "device_filters")
        self.prunes_ = False if config is None else settled(field(config, "graph_options.place_pruned_graph"))
        self.assigned_: dict[Node, DeviceName] = {}
        self.placed_: Execution | None = None
        self.sizes_: dict[frozenset[Node], int] = {}  # The graph's size when each set of fetches last ran.
        self.size_placed_ = self.ops_placed_ = 0
        self.positions_: dict[Node, int] = {}
        self.ties_ = PlacedGraph()
        self.failed_: dict[object, Node] = {}  # An op of each conflict so far, one for each place.
        self.scopes_ = ExitStack()

    def _escape_(self) -> None:
        self.run_(Unknown("fetches"), None)

    @property
    def graph(self) -> Graph | Unknown:
        return Unknown("a session's graph") if self.is_blind_ else Graph.of_(self.graph_)

    @property
    def graph_def(self) -> Unknown:
        return Unknown("a GraphDef")

    @contextmanager
    def entered_(self) -> Iterator[BaseSession]:
        sessions = runtime().sessions
        sessions.append(self)
        try:
            yield self
        finally:
            sessions[:] = [other for other in sessions if other is not self]

    def as_default(self) -> Scope:
        return Scope(self.entered_)

    def __enter__(self) -> BaseSession:
        state = runtime()
        if self.is_blind_:
            self.graph_, self.is_blind_ = state.new_graph(), False
            self.graph_.shared.is_open = True
        self.scopes_.enter_context(state.building(self.graph_))
        self.scopes_.enter_context(self.entered_())
        return self

    def __exit__(self, *_: Value) -> None:
        self.close()

    def close(self) -> None:
        self.scopes_.close()

    def list_devices(self) -> Unknown:
        return Unknown(MachineFact("a session's devices"))

    def make_callable(self, fetches: Value, *_: Value, **__: Value) -> Unknown:
        self.run_(fetches, None)
        return Unknown(TensorValue())

    def run(self, fetches: Value, feed_dict: Value = None, *_: Value, **__: Value) -> Value:
        note_use(fetches, FETCH)
        self.run_(fetches, feed_dict)
        return map_leaves(lambda _: Unknown(TensorValue()), fetches)

    def run_(self, fetches: Value, feeds: Value) -> None:
        machine, graph = current(), self.graph_
        machine.executions += 1
        for use in runtime().open_scopes:
            use.session_runs.append(machine.site())
        if self.is_blind_:
            return
        graph.is_consumed = True
        roots = _fetched_nodes([self.element_(each) for each in leaves(fetches)])
        if isinstance(feeds, dict) and any(isinstance(key, str) for key in dict.keys(feeds)):
            feeds = dict.fromkeys(map(self.element_, dict.keys(feeds)))
        if runtime().assumptions.places_whole_graphs:
            runtime().trace.session_runs.append(SessionRun(machine.stack(), tuple(roots), _fed(feeds)))
        key = frozenset(roots if self.prunes_ is not False else ())
        if self.sizes_.get(key, 0) < len(graph.nodes) and (self.prunes_ is False or key not in self.sizes_):
            self.sizes_[key] = len(graph.nodes)
            if self.prunes_ is False:
                self.place_(self.to_place_())
            else:
                self.place_(self.in_order_(_needed(roots, feeds)))
        calls = frozenset(roots) | {None}
        if self.placed_ is not None and self.may_fail_later_ and calls not in self.sizes_:
            self.sizes_[calls] = 0  # type: ignore[index]
            executed = ExecutedOps(roots, _fed(feeds), may_feed_others=_may_feed_unseen(feeds))
            run_placed(self.placed_, _needed(roots, feeds), executed.certainty)
        run_scheduled(graph, lambda: _needed(roots, feeds))

    def element_(self, given: Value) -> Value:
        """The tensor or op that a fetch or a feed's key names, if it is a name."""
        if not isinstance(given, str):
            return given
        graph = Graph.of_(self.graph_)
        return graph.get_tensor_by_name(given) if ":" in given else graph.get_operation_by_name(given)

    def in_order_(self, nodes: set[Node]) -> list[Node]:
        """Those of the nodes that are in the graph, as it orders them."""
        positions = self.positions_
        positions.update(zip(self.graph_.nodes[len(positions) :], count(len(positions))))
        return sorted(filter(positions.__contains__, nodes), key=positions.__getitem__)

    def to_place_(self) -> Sequence[Node]:
        """The whole graph, or only the new ops and those that bear on them if that comes to the same."""
        nodes, size_before = self.graph_.nodes, self.size_placed_
        self.size_placed_ = len(nodes)
        self.ops_placed_ += len(nodes)
        if self.placed_ is None or self.ops_placed_ <= _FEW_OPS or runtime().assumptions.places_whole_graphs:
            return nodes
        # A handler would meet an old failure again, and a call runs on the device that it was last given.
        is_awaited = self.failed_ and current().recovers_from(placement_error())
        if is_awaited or self.may_fail_later_ or any(map(_may_fail_later, nodes[size_before:])):
            return nodes
        self.ties_.add(nodes[len(self.ties_) :])
        return self.ties_.around([*nodes[size_before:], *self.failed_.values()])

    def place_(self, original: Sequence[Node]) -> None:
        """Places the nodes. A stateful op stays where an earlier run of this session put it."""
        current().spend(len(original) // 4)
        nodes = inline_calls(original, runtime().version, keep_calls=True)
        origins = {node: node.attrs.get("origin", node) for node in nodes if node.stateful}
        assigned = {
            node: self.assigned_[origin] for node, origin in origins.items() if origin in self.assigned_
        }
        requests = {*(node.requested for node in nodes), *assigned.values()}
        own_task = self.own_task_()
        devices, assumed = self.devices_(requests, own_task, filtered=True)
        execution = execute("session", nodes, devices, self.soft_, assigned)
        if execution.placement.conflicts and own_task is None and self.filters_ and not self.is_local_:
            # The filters may hide no more than the task that the session is really on.
            devices, assumed = self.devices_(requests, None, filtered=False)
            execution = execute("session", nodes, devices, self.soft_, assigned)
        execution.configured_at, execution.is_local = self.site_, self.is_local_
        execution.has_assumed_devices = assumed
        self.placed_ = execution
        self.may_fail_later_ = any(map(_may_fail_later, nodes))
        conflicts = execution.placement.conflicts
        for conflict in (*conflicts, *execution.strict_conflicts):
            node = conflict.node.attrs.get("origin", conflict.node)
            scope = node.device_scope
            self.failed_.setdefault((conflict.kind, node.stack.site, scope and scope.stack.site), node)
        record(execution)
        for node, origin in origins.items():
            # A session that may prune has not surely fixed anything.
            device = None if self.prunes_ is None else execution.placement.devices[node]
            # Nor has one that failed, and the same conflict must not come back in another form.
            if not conflicts or execution.placement.devices[node] is not None:
                self.assigned_.setdefault(origin, device or ANYWHERE)

    def own_task_(self) -> DeviceName | None:
        """The task whose server the session is connected to, if the target shows it."""
        found = _OWN_TASK.search(self.target_) if isinstance(self.target_, str) else None
        return DeviceName(found[1], 0, int(found[2])) if found else None

    def devices_(
        self, requests: set[DeviceName], own_task: DeviceName | None, *, filtered: bool
    ) -> tuple[DeviceSet, bool]:
        if self.is_local_:
            return machine_devices(self.counts_, requests)
        texts = self.filters_ if filtered and not is_vague(self.filters_) else []
        return remote_devices(own_task, [parse_runtime(text) or ANYWHERE for text in texts], requests)


@models("compat.v1.Session")
class Session(BaseSession):
    """`tf.Session`. It is a class apart from its base because a program may patch either."""


@models("compat.v1.InteractiveSession")
class InteractiveSession(Session):
    """The default session from the moment that it is made. It always prunes its graph before placing it."""

    def __init__(self, target: Value = "", graph: Value = None, config: Value = None) -> None:
        # The real class is no subclass of `Session`, so a patch of that constructor does not reach it.
        BaseSession.__init__(self, target, graph, config)
        self.prunes_ = True
        if config is None:
            self.soft_ = False
        self.scopes_.enter_context(self.entered_())
        if isinstance(graph, Graph):
            self.scopes_.enter_context(runtime().building(self.graph_))


def _may_fail_later(node: Node) -> bool:
    return node.op in CALLS or ("data_format" in node.attrs and fails_on_cpu(node))


def open_session(master: Value, graph: Value, config: Value) -> Value:
    """Makes a session as TensorFlow's own code does, through a name that the program may have patched."""
    module = current().importer.load("tensorflow.python.client.session")
    return call(get_attribute(module, "Session"), master, graph=graph, config=config)


@models("compat.v1.get_default_session")
def _get_default_session() -> RunsFetches | Unknown | None:
    state = runtime()
    if state.sessions:
        return state.sessions[-1]
    return Unknown("the default session") if state.assumptions.has_unknown_caller else None


def _softness(config: Value, is_local: bool) -> bool | None:
    """Whether soft placement is on for a new session, or None if that is unknown."""
    state = runtime()
    if config is not None:
        soft = settled(field(config, "allow_soft_placement"))
    elif state.soft is not None:
        soft = settled(state.soft)
    else:
        # An unknown caller may be eager, whatever the code suggests.
        may_be_eager = state.assumptions.has_unknown_caller and state.behaviour.starts_with_v2_behaviour
        soft = None if may_be_eager else state.graph.is_eager
    return None if soft is False and not is_local and state.state(Servers).may_be_soft else soft


def _visible_counts(config: Value) -> DeviceCounts:
    """How many local devices of each type a session with this config has."""
    if config is None:
        return logical_counts()
    counts = physical_counts()
    cpus, gpus = counts["CPU"], counts.gpus
    listing, wanted = field(config, "gpu_options.visible_device_list"), field(config, "device_count")
    splits = field(config, "gpu_options.experimental.virtual_devices")
    if is_vague(wanted) or not isinstance(splits, list) or splits:
        return DeviceCounts(counts.all_unknown(), GPU=gpus and None)  # No config makes a GPU from none.
    if not isinstance(listing, str) or HOLE in listing:
        gpus = gpus and None
    elif listing:
        listed = listed_cards(listing, None)
        gpus = listed if gpus is None or listed is None else min(gpus, listed)
    if "GPU" in wanted:
        gpus = wanted["GPU"] if gpus is None else min(gpus, wanted["GPU"])
    return DeviceCounts(counts, CPU=cpus and min(max(cpus, wanted.get("CPU", 1)), 256), GPU=gpus)


def _fetched_nodes(fetches: list[Value]) -> list[Node]:
    parts = [
        getattr(part, "pending_", None) or getattr(part, "handle_", part) for part in sources_of(fetches)
    ]
    return [part.node_ for part in parts if isinstance(part, Tensor | Operation)]


def _fed(feeds: Value) -> frozenset[Output]:
    keys = feeds if isinstance(feeds, dict) else ()
    return frozenset(key.output_ for key in keys if isinstance(key, Tensor))


def _may_feed_unseen(feeds: Value) -> bool:
    if not isinstance(feeds, dict):
        return feeds is not None
    return any(not isinstance(key, Tensor) for key in feeds)


def _needed(roots: list[Node], feeds: Value) -> set[Node]:
    """The nodes that surely run."""
    if _may_feed_unseen(feeds):
        return set(roots)
    fed = _fed(feeds)
    needed = needed_by(roots, lambda node: awaited(node, node.inputs, fed))
    current().spend(len(needed) // 16)
    return needed

"""TensorFlow's global state during one run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from placelint.graph.devices import ANYWHERE, UNKNOWN, DeviceName, parse_python
from placelint.graph.hardware import Hardware
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import Value, active
from placelint.source import Site
from placelint.tensorflow import catalog
from placelint.tensorflow.behaviour import BEHAVIOURS
from placelint.tensorflow.runtime.graph_builder import (
    WRITTEN_QUESTION_MARK,
    DeviceFrame,
    GraphBuilder,
    ModelStates,
)
from placelint.tensorflow.runtime.startup import Startup
from placelint.tensorflow.runtime.switches import Switches
from placelint.trace import ScopeUse, Trace

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

_State = TypeVar("_State")


class Assumptions(NamedTuple):
    """What one run takes for granted about the machine, and about whoever calls the code."""

    version: str
    hardware: Hardware | None  # As declared.
    gpus: int = 2  # What hardware guards see if none is declared.
    has_only_those: bool = False  # The machine has those GPUs and no more, instead of all that are asked for.
    supplies_empty_flags: bool = False  # Whoever runs the program sets the flags that default to "".
    has_unknown_caller: bool = False
    has_outer_scopes: bool = False  # The caller may have opened any scopes, and made any variables.
    starts_eager: bool | None = None  # None is the version's default.
    rank: int = 0  # Which of a launcher's processes this is, should the program ask.
    has_rank_variables: bool = False  # The launcher's variables are set, even those that have defaults.
    places_whole_graphs: bool = False  # Each run of a session gives every op a device, for showing.
    release: str = (
        ""  # The one that the project uses, if known. `version` is the modelled one that stands for it.
    )


class RunsFetches(Protocol):
    """A session, as far as `Tensor.eval` and `Operation.run` need one."""

    def run_(self, fetches: Value, feeds: Value) -> None: ...


class Runtime:
    """What TensorFlow keeps for a process: its graphs, the default graph stack, and its switches."""

    def __init__(self, assumptions: Assumptions, python: PythonLibrary, api: Callable[[str], Value]) -> None:
        self.assumptions = assumptions
        self.version = assumptions.version
        self.behaviour = BEHAVIOURS[self.version]
        self.catalog = catalog.load(self.version)
        self.python = python
        self.switches = Switches(python.environ.get, has_legacy_keras=self.behaviour.has_legacy_keras_switch)
        self.api = api  # Finds what a path below `tensorflow`, such as "nn.relu", stands for.
        self.trace = Trace(self.version, assumptions.hardware)
        self.startup = Startup(self.trace, python.environ.get, is_fresh=not assumptions.has_unknown_caller)
        self.graphs: list[GraphBuilder] = []
        self.entered: list[GraphBuilder] = []
        self._suspended_at_entry: list[int] = []
        self.global_graph = self.new_graph()
        self.eager = GraphBuilder(self, "eager")
        is_v2 = self.behaviour.starts_with_v2_behaviour
        self.eager_enabled = self.resource_variables = self.control_flow_v2 = self.tensor_equality = is_v2
        if assumptions.starts_eager is not None:
            self.eager_enabled = assumptions.starts_eager
        if assumptions.has_outer_scopes:
            self.global_graph.devices = self.eager.devices = DeviceFrame.named(ANYWHERE, None, None)
            self.global_graph.shared.is_open = True
        self.soft: Value = None  # The last `set_soft_device_placement`.
        self.soft_at: Site | None = None
        self.open_scopes: list[ScopeUse] = []
        self.sessions: list[RunsFetches] = []  # The default ones, innermost last.
        self.recordings: list[set[Node]] = []  # The ops of each gradient tape that is recording.
        self.variable_creators: list[Value] = []
        self.variables_made = 0
        self.has_used_keras_3 = False
        self.library_depth = 0
        self._states = ModelStates()
        hardware = assumptions.hardware
        self._device_types = None if hardware is None else tuple(hardware.local_devices)

    def parse_device(self, text: str) -> DeviceName | None:
        """What TensorFlow's Python, on this machine, makes of a name that the program wrote."""
        return parse_python(text.replace(UNKNOWN, WRITTEN_QUESTION_MARK), self.version, self._device_types)

    def new_graph(self) -> GraphBuilder:
        self.graphs.append(GraphBuilder(self, "graph"))
        return self.graphs[-1]

    @property
    def graph(self) -> GraphBuilder:
        """Where new ops go."""
        if self.entered:
            return self.entered[-1]
        return self.eager if self.eager_enabled else self.global_graph

    @property
    def default_graph(self) -> GraphBuilder:
        """The graph that holds collections, which eager code has too."""
        return self.global_graph if self.graph.is_eager else self.graph

    @property
    def outermost(self) -> GraphBuilder:
        """Where `init_scope` puts new ops."""
        graph = self.graph
        while graph.outer is not None:
            graph = graph.outer
        return graph

    @contextmanager
    def building(self, graph: GraphBuilder) -> Iterator[None]:
        depth = len(self.entered)
        self.entered.append(graph)
        self._suspended_at_entry.append(len(graph.suspended))
        try:
            yield
        finally:
            del self.entered[depth:], self._suspended_at_entry[depth:]

    def lifted_devices(self) -> DeviceFrame | None:
        """The device stack that `init_scope` keeps.

        A graph that is entered remembers its stack, so that stack returns even inside `colocate_with`.
        """
        if self.graph.devices is not None:
            return self.graph.devices
        for graph, depth in zip(reversed(self.entered), reversed(self._suspended_at_entry), strict=True):
            devices = graph.suspended[depth] if depth < len(graph.suspended) else graph.devices
            if devices is not None or not graph.is_function:
                return devices
        return self.global_graph.devices

    def state(self, kind: type[_State]) -> _State:
        """This run's instance of a class in which some model keeps its own state."""
        found: _State = self._states[kind]
        return found


def runtime() -> Runtime:
    found: Runtime = active.machine.library.runtime  # type: ignore[attr-defined]
    return found


def api(path: str) -> Value:
    return runtime().api(path)


class internal:
    """The ops made inside are a library's own, which the user never sees."""

    __slots__ = ("_state",)

    def __enter__(self) -> None:
        self._state = runtime()
        self._state.library_depth += 1

    def __exit__(self, *_: object) -> None:
        self._state.library_depth -= 1

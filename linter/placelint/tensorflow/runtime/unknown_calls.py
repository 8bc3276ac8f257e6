"""What code that the analysis cannot follow may have done to TensorFlow's state."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from placelint.interpreter.modelling import (
    MORE,
    Described,
    Effect,
    Model,
    Origin,
    Result,
    Unknown,
    UserFunction,
    Value,
    current,
)
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.scopes import under_unknown_scope, users_colocation, users_device_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import DEVICE_SETTERS, Operand, unsettle_devices
from placelint.tensorflow.runtime.unseen_code import note_call, noting_ops_inside

# A name is only a reason to try a reading first. It stays an undecided condition, so no error rests on it.
_SOUNDS_NEUTRAL = re.compile(
    r"name_scope|variable_scope|arg_?scope|control_dependencies|gradient_override_map|GradientTape|Trace"
    r"|record_if|stop_recording|deprecated|jit_scope"
)


class Counters(list[Callable[[], None]]):
    """For each round-robin counter in use, a way to make it unknown."""


class WriteWatchers(dict[int, Callable[[str | None], None]]):
    """For each model, by id, that has handed out its parts as unknowns: what to do if one may be changed."""


class _UnknownGraphs(dict[Origin, GraphBuilder]):
    """A graph for each unknown object that the program makes the default, by where it came from."""


def allow_for_call(callee: Unknown, given: Sequence[Value], sources: Sequence[Model]) -> None:
    state = runtime()
    note_call(callee.origin, given)
    state.startup.note_unseen_call(callee)
    for use in state.open_scopes:
        use.is_opaque = True
    for source in sources:
        with suppress(AttributeError):  # The user's subclass may never have run the model's constructor.
            type(source)._escape_(source)  # A class with an unseen metaclass is a model too.
    if callee.origin.last_name in DEVICE_SETTERS and callee.origin.root != MORE.origin:
        # The op is unknown. The open end of `get_operations` is not meant: it holds none that a model made.
        unsettle_devices([node for graph in state.graphs for node in graph.nodes])
    is_tensorflow = callee.origin.is_within("tensorflow")
    builds = any(isinstance(source, Operand) for source in sources) or (
        is_tensorflow and any(isinstance(value, UserFunction) for value in given)
    )
    if builds and Effect.MAY_MAKE_VARIABLES in current().library.effects_of(callee.origin):
        may_have_made_variables()


def allow_for_write(name: str | None) -> None:
    for watcher in list(runtime().state(WriteWatchers).values()):
        watcher(name)


def may_have_made_variables() -> None:
    state = runtime()
    state.default_graph.shared.is_open = True
    if state.graph.devices is not None and state.graph.devices.merged is None:
        for forget in state.state(Counters):
            forget()


def scope_on_unknown_graph(
    callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    """`graph.device(...)` is still a device scope when the graph is unknown, if it is a graph."""
    method = callee.origin
    if method.last_name not in ("device", "colocate_with") or not arguments:
        return None
    if not _sounds_like_a_graph(method) or not _suppose(callee, "a method of a graph", preferred=True):
        return None
    if method.last_name == "colocate_with":
        return users_colocation(*arguments, **keywords)
    return users_device_scope(arguments[0])


def scope_of(manager: Unknown) -> AbstractContextManager[object]:
    """Surrounds the body of a context manager that may set devices."""
    maker = manager.origin.of if isinstance(manager.origin, Result) else manager.origin
    if maker.last_name == "as_default":
        if _suppose(manager, "a graph", preferred=_sounds_like_a_graph(maker)):
            return _building_unknown_graph(maker)
        sounds_neutral = any(word in name for name in _names(maker) for word in ("writer", "sess"))
    else:
        sounds_neutral = _SOUNDS_NEUTRAL.search(maker.last_name) is not None
    if sounds_neutral and _suppose(manager, "a scope that sets no device", preferred=True):
        return nullcontext()
    return _under_unseen_scope(manager.origin)


@contextmanager
def _under_unseen_scope(manager: Origin) -> Iterator[None]:
    with noting_ops_inside(manager), under_unknown_scope():
        yield


def _suppose(subject: Unknown, reading: str, *, preferred: bool) -> bool:
    return current().decide(subject.derive(reading, Described(f"whether it is {reading}")), preferred)


def _names(origin: Origin) -> list[str]:
    return [name.lower() for name in (origin.import_path or "", *(step.last_name for step in origin.chain()))]


def _sounds_like_a_graph(origin: Origin) -> bool:
    return any("graph" in name for name in _names(origin))


def _building_unknown_graph(origin: Origin) -> AbstractContextManager[object]:
    state = runtime()
    graphs = state.state(_UnknownGraphs)
    if origin not in graphs:
        graph = graphs[origin] = state.new_graph()
        graph.has_escaped = graph.shared.is_open = True
        with state.building(graph), under_unknown_scope():
            unknown_frame = graph.devices
        graph.devices = unknown_frame
    return state.building(graphs[origin])

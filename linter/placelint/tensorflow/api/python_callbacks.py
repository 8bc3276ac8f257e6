"""Python functions that TensorFlow calls by itself: a `py_func`, a dataset's generator, a hook's listener.

They are followed for what they write. Their ops are on unknown devices, and what they raise is dropped,
because TensorFlow turns it into an error of its own at a time that the analysis does not know.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from placelint.graph.nodes import Node
from placelint.interpreter.modelling import MORE, Unknown, Value, apply, current, iterate, more, was_thrown
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.scopes import replacing, under_unknown_scope
from placelint.tensorflow.runtime.state import runtime

Action = Callable[[], object]
_MOST_ITEMS = 3  # Enough to reach the code after a generator's first `yield`.


@dataclass
class _ScheduledCall:
    """One that waits for a session."""

    action: Action
    node: Node | None  # The op that calls it, if that is in the session's own graph.
    has_run: bool = False


class _Waiting(list[_ScheduledCall]):
    """The callbacks of one graph."""


def run_once(action: Action) -> None:
    state = runtime()
    with (
        current().expecting(Exception),
        replacing(state, library_depth=0, open_scopes=[], variable_creators=[]),
        state.building(state.eager),
        under_unknown_scope(),
    ):
        try:
            action()
        except Exception as error:
            if not was_thrown(error):
                raise


def run_any_number_of_times(action: Action) -> None:
    """Whatever the action changes is unknown afterwards."""
    with current().repeating():
        run_once(action)


def may_call(function: Value) -> None:
    """TensorFlow may call the function, with any arguments."""
    if callable(function) and not isinstance(function, Unknown):
        run_any_number_of_times(lambda: apply(function, [more()], {}))


def draw_from(generator: Value, arguments: list[Value]) -> None:
    for item in islice(iterate(apply(generator, arguments, {})), _MOST_ITEMS):
        if item is MORE:
            break


def schedule(action: Action, node: Node | None = None) -> None:
    """In a graph the action waits for a session. In eager code it may run at any time from now on."""
    graph = runtime().outermost
    if graph.is_eager:
        run_any_number_of_times(action)
    else:
        graph.state(_Waiting).append(_ScheduledCall(action, node if graph is runtime().graph else None))


def run_scheduled(graph: GraphBuilder, needed: Callable[[], set[Node]]) -> None:
    """A session runs the graph. A queue's thread may call any callback, and the fetches call theirs."""
    waiting = list(graph.state(_Waiting))
    nodes = needed() if any(each.has_run and each.node for each in waiting) else set()
    for callback in waiting:
        if not callback.has_run or callback.node in nodes:
            callback.has_run = True
            run_any_number_of_times(callback.action)

"""What code that the analysis cannot follow may have done to TensorFlow's state."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from placelint.interpreter.modelling import Function, Model, Unknown, Value
from placelint.tensorflow.runtime.graph_builder import Builder
from placelint.tensorflow.runtime.scopes import under_unknown_scope, users_colocation, users_device_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operand

# TensorFlow's own calls that make no op and keep no hold of their arguments.
_INERT = re.compile(
    r"tensorflow\.(platform\.|lib\.io\.|util\.|summary\.writer|framework\.(tensor_s|random_seed|type_spec))"
    r"|^a tensor's (shape|value)|^a dtype"
)
_MAKES_VARIABLES = re.compile(r"layers|rnn|metrics|feature_column|contrib|slim|keras|train|variable|hub")
# Scopes that say nothing of devices, whoever supplies them.
_NEUTRAL_SCOPE = re.compile(
    r"(name_scope|variable_scope|arg_?scope|control_dependencies|gradient_override_map|GradientTape"
    r"|[wW]riter[\w.()]*|Trace|record_if|stop_recording|tf_export|deprecated\w*|add_dispatch_support"
    r"|jit_scope|[sS]ess(ion)?\w*(\(\))?\.as_default)(\(\))*$"
)


class Counters(list[Callable[[], None]]):
    """For each round-robin counter in use, a way to make it unknown."""


class _UnknownGraphs(dict[str, Builder]):
    pass


def allow_for_call(callee: Unknown, given: Sequence[Value], sources: Sequence[Model]) -> None:
    if _INERT.search(callee.cause):
        return
    state = runtime()
    for use in state.open_scopes:
        use.is_opaque = True
    for source in sources:
        with suppress(AttributeError):  # The user's subclass may never have run the model's constructor.
            source._escape_()
    is_tensorflow = callee.cause.startswith("tensorflow.")
    builds = any(isinstance(source, Operand) for source in sources) or (
        is_tensorflow and any(isinstance(value, Function) for value in given)
    )
    if builds and (not is_tensorflow or _MAKES_VARIABLES.search(callee.cause)):
        may_have_made_variables()


def may_have_made_variables() -> None:
    state = runtime()
    state.default_graph.shared.is_open = True
    if state.graph.devices is not None and state.graph.devices.merged is None:
        for forget in state.state(Counters):
            forget()


def scope_on_unknown_graph(
    callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    """`graph.device(...)` is still a device scope when the graph is unknown."""
    owner, _, method = callee.cause.rpartition(".")
    if "graph" not in owner.lower() or not arguments:
        return None
    if method == "colocate_with":
        return users_colocation(*arguments, **keywords)
    return users_device_scope(arguments[0]) if method == "device" else None


def scope_of(manager: Unknown) -> AbstractContextManager[object]:
    state = runtime()
    if _NEUTRAL_SCOPE.search(manager.cause):
        return nullcontext()
    if not re.search(r"graph\w*(\(\))?\.as_default\(\)$", manager.cause, re.IGNORECASE):
        return under_unknown_scope()
    graphs = state.state(_UnknownGraphs)
    if manager.cause not in graphs:
        graph = graphs[manager.cause] = state.new_graph()
        graph.has_escaped = graph.shared.is_open = True
        with state.building(graph), under_unknown_scope():
            unknown_frame = graph.devices
        graph.devices = unknown_frame
    return state.building(graphs[manager.cause])

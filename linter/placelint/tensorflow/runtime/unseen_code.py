"""Notes where code that the analysis cannot follow meets something that bears on placement.

Whether a note is a blind spot can depend on what happens later, so that is settled when the run has ended.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Flag, auto
from itertools import islice
from typing import NamedTuple

from placelint.interpreter.modelling import Model, Origin, Unknown, UserFunction, Value, current
from placelint.source import Site, Stack
from placelint.tensorflow.runtime.eager import eager_soft
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operand

# The models, by base class, that unseen code could build, train or run. Most are defined in higher layers.
_RUNNABLE = frozenset(
    {"BaseOptimizer", "BaseSession", "Estimator", "Layer", "Module", "Optimizer", "Strategy"}
)
_MOST_ITEMS = 8
FETCH = "op that the session runs"  # The role of what is given to `Session.run`.
TRAINED = "variable that the strategy trains"
IMPORTED_GRAPH = "A graph is imported here, so its ops and their devices were not checked."
IMPORTED_GRAPH_HELP = "Check the program that builds that graph on the same hardware."


class Contact(Flag):
    """What the unseen code was given, and what surrounded it."""

    NONE = 0
    TENSOR = auto()
    RUNNABLE = auto()  # A model, layer, optimizer, strategy, estimator or session.
    FUNCTION = auto()  # One of the user's.
    SCOPE = auto()  # A device or colocation scope, or a strategy's.
    USERS_SCOPE = auto()  # One that the user opened with `tf.device` or `colocate_with`.
    OFF_CPU = auto()  # The scope may ask for something other than a CPU.
    ON_GPU = auto()  # It surely asks for a GPU.
    GRAPH = auto()  # A graph was being built for a session.
    TRACING = auto()
    STRICT = auto()  # Eager soft placement may be off.
    SURROUNDS_OPS = auto()  # It is a context manager.


class UnseenCode(NamedTuple):
    origin: Origin
    stack: Stack
    contact: Contact
    role: str = ""  # What TensorFlow took its result for, such as "optimizer".


class UnseenCodeNotes(dict[tuple[Site, Origin, Contact, str], UnseenCode]):
    """One run's notes, in order."""


def _note(origin: Origin, contact: Contact, stack: Stack, role: str = "") -> None:
    notes = runtime().state(UnseenCodeNotes)
    notes.setdefault((stack.site, origin, contact, role), UnseenCode(origin, stack, contact, role))


def _parts(value: Value) -> Iterator[Value]:
    if type(value) in (list, tuple, dict):
        return islice(value.values() if type(value) is dict else value, _MOST_ITEMS)
    return iter((value,))


def is_runnable(value: Value) -> bool:
    return isinstance(value, Model) and any(base.__name__ in _RUNNABLE for base in type(value).__mro__)


def _given(arguments: Sequence[Value]) -> Contact:
    contact = Contact.NONE
    for value in (part for argument in arguments for part in _parts(argument)):
        if isinstance(value, Operand):
            contact |= Contact.TENSOR
        elif isinstance(value, UserFunction):
            contact |= Contact.FUNCTION
        elif is_runnable(value):
            contact |= Contact.RUNNABLE
    return contact


def holds_tensorflow_objects(arguments: Sequence[Value]) -> bool:
    return bool(_given(arguments) & (Contact.TENSOR | Contact.RUNNABLE))


def _surroundings() -> Contact:
    state = runtime()
    graph = state.graph
    contact = Contact.TRACING if graph.is_function else Contact.NONE
    if not state.outermost.is_eager:
        contact |= Contact.GRAPH
    elif eager_soft() is not True:
        contact |= Contact.STRICT
    frame = graph.devices or state.outermost.devices
    has_device = frame is not None and frame.scope is not None
    if state.open_scopes or has_device or graph.colocations or state.variable_creators:
        contact |= Contact.SCOPE | Contact.USERS_SCOPE if state.open_scopes else Contact.SCOPE
        kind = frame and frame.merged and frame.merged.type
        if kind != "CPU":
            contact |= Contact.OFF_CPU | Contact.ON_GPU if kind == "GPU" else Contact.OFF_CPU
    return contact


def note_call(callee: Origin, arguments: Sequence[Value]) -> None:
    """The program called something that may make ops, and that the analysis cannot follow."""
    _note(callee, _given(arguments) | _surroundings(), current().stack())
    if runtime().graph.is_eager:
        runtime().startup.note_unmodelled_call(callee)


def note_use(value: Value, role: str) -> None:
    """A model needs the value as its `role`, such as "optimizer". Nothing is noted if the value is known."""
    for part in _parts(value):
        if isinstance(part, Unknown):
            _note(part.origin, Contact.NONE, current().stack(), role)


@contextmanager
def noting_ops_inside(manager: Origin) -> Iterator[None]:
    """Surrounds the body of a context manager that may set devices."""
    machine = current()
    stack, work = machine.stack(), machine.work
    try:
        yield
    finally:
        if machine.work > work:
            _note(manager, Contact.SURROUNDS_OPS, stack)

"""The context manager protocol."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeAlias

from placelint.interpreter.objects.attributes import find_attribute
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.candidates import function_of
from placelint.interpreter.objects.operators import holds, truth
from placelint.interpreter.state.frames import Handler
from placelint.interpreter.state.machine import current, was_thrown
from placelint.interpreter.values import NOTHING, Unknown, Value, sources_of
from placelint.interpreter.values.effects import Effect
from placelint.syntax import tree
from placelint.syntax.unit import Unparsable
from placelint.syntax.walk import walk_scope

# Leaves the manager, and says whether it swallowed the exception.
Leave: TypeAlias = Callable[[Exception | None], bool]
# The scopes of a graph, a session or a strategy that a caller supplies. None of them swallows anything.
_TENSORFLOWS_OWN = re.compile(r"(as_default|scope|[sS]ession|control_dependencies)$")


def enter(manager: Value) -> tuple[Value, Leave]:
    """Enters any value as `with` would, and returns what `as` binds and how to leave."""
    start = manager if isinstance(manager, Unknown) else find_attribute(manager, "__enter__")
    if start is NOTHING or isinstance(start, Unknown):
        unknown = (
            manager
            if isinstance(manager, Unknown)
            else Unknown(type(manager).__name__, sources_of([manager]))
        )
        return _enter_unknown(unknown)
    value = call(start)
    finish = find_attribute(manager, "__exit__")
    if _may_swallow(finish):
        return value, _await_failure(finish)
    return value, lambda error: truth(_call_exit(finish, error)) is True


def _call_exit(finish: Value, error: Exception | None) -> Value:
    return call(finish, *((None, None, None) if error is None else (type(error), error, None)))


def _may_swallow(finish: Value) -> bool:
    """Whether it is an `__exit__` of the user's that can return something true."""
    function = function_of(finish)
    if function is None or not isinstance(function.node, tree.Def):
        return False
    try:
        body = function.module.unit.code(function.node).body
    except Unparsable:
        return False  # Calling it reports that.
    results = [node.value for node in walk_scope(body) if isinstance(node, tree.Return) and node.value]
    return any(not isinstance(result, tree.Const) or result.value for result in results)


def _await_failure(finish: Value) -> Leave:
    """Has the models raise their failures, so that `__exit__` itself can say which it swallows."""
    machine = current()
    frame, attempt = machine.frame, machine.attempts.begin(machine.site())
    handler = Handler((Exception,), ends_program=attempt in machine.plan.exposed)
    frame.handlers += (handler,)

    def leave(error: Exception | None) -> bool:
        frame.handlers = tuple(each for each in frame.handlers if each is not handler)
        if error is None:
            _call_exit(finish, None)
            return False
        with machine.attempts.handling(attempt, error):
            return holds(_call_exit(finish, error))

    return leave


def _enter_unknown(manager: Unknown) -> tuple[Value, Leave]:
    machine = current()
    effects = machine.library.effects_of(manager.origin)
    name = next((step.last_name for step in manager.origin.chain() if step.last_name), "")
    # `assertRaises`, `pytest.raises` and their kin expect the body to fail.
    swallows = Effect.EXPECTS_FAILURE in effects or "raises" in name.lower()
    scopes = ExitStack()
    if not swallows:
        scopes.enter_context(machine.library.unknown_scope(manager))
        if Effect.MAY_SWALLOW_FAILURES in effects and not _TENSORFLOWS_OWN.search(name):
            swallows = not machine.presume(machine.site(), "the failure gets past what is around `{}`")
    if swallows:
        scopes.enter_context(machine.expecting(Exception))

    def leave(_error: Exception | None) -> bool:
        scopes.close()
        return swallows

    return manager.derive("entered"), leave


class Entered:
    """Lets a model write `with Entered(value):` for a manager that came from the user's code."""

    def __init__(self, manager: Value) -> None:
        self._manager = manager

    def __enter__(self) -> Value:
        value, self._leave = enter(self._manager)
        return value

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        if error is not None and not isinstance(error, Exception):
            return False
        return self._leave(error) and error is not None and was_thrown(error)

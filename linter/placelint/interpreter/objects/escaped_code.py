"""The program's own code that may run at a time that the analysis cannot see: callbacks and finalizers.

A first run presumes that it does not run. To confirm an error, another run calls it at once with unknown
arguments, and what it changed is unknown afterwards.
"""

from __future__ import annotations

from collections.abc import Iterable
from types import MethodType

from placelint.interpreter.objects.attributes import Guarded
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.objects.unseen_writes import forget_settings
from placelint.interpreter.state.machine import current, was_thrown
from placelint.interpreter.values import Plain, Value, more

FINALIZER = "__finalizer__"  # Where a class keeps its `__del__`, which the linter's own Python must not call.


def allow_for_callbacks(given: Iterable[Value]) -> None:
    """Unseen code got hold of these values, and may call any that is a function."""
    callbacks = list(filter(_is_callback, given))
    for callback in callbacks:
        if type(callback) is UserFunction:
            callback.forget_what_it_assigns()
    machine = current()
    if callbacks and not machine.presume(machine.site(), "`{}` does not call the function that it is given"):
        for callback in callbacks:
            _run(callback)


def allow_for_finalizer(instance: Value) -> None:
    """Python calls `__del__` when the last reference goes, and the analysis counts no references."""
    finalizer = next((vars(cls)[FINALIZER] for cls in type(instance).__mro__ if FINALIZER in vars(cls)), None)
    machine = current()
    if type(finalizer) is UserFunction and not machine.presume(machine.site(), "`{}` is not finalized first"):
        _run(MethodType(finalizer, instance))


def _is_callback(value: Value) -> bool:
    kind = type(value)
    if kind is MethodType:
        return type(value.__func__) in (UserFunction, Guarded)
    return kind is UserFunction or kind is Guarded or (issubclass(kind, Plain) and callable(value))


def _run(callback: Value) -> None:
    if type(callback) is Guarded:
        forget_settings(callback.receiver)
        return
    machine = current()
    with machine.repeating(), machine.expecting(BaseException):
        try:
            callback(more())
        except Exception as error:
            if was_thrown(error):
                return
            machine.fail(error)

"""Functions that the program leaves to another package to call, such as a tuner's objective or a web route.

A first run only notes them. A later one calls those that its plan names, with unknown arguments.
"""

from __future__ import annotations

from collections.abc import Iterable
from types import MethodType

from placelint.interpreter.objects.functions import ANY_KEYWORDS, UserFunction
from placelint.interpreter.state.callbacks import Callback, Handing
from placelint.interpreter.state.machine import current, was_thrown
from placelint.interpreter.values import PRIMITIVES, Model, Plain, Unknown, Value, is_user_class
from placelint.interpreter.values.origins import Imported, Origin

_MOST_WRAPPERS = 4
_ONLY_LOOK = (
    "copy",
    "inspect",
    "json",
    "logging",
    "pickle",
    "pprint",
    "types",
    "typing",
    "warnings",
    "weakref",
)


def function_in(value: Value) -> UserFunction | None:
    """What a method, a partial, a decorated function or a callable object runs."""
    for _ in range(_MOST_WRAPPERS):
        kind = type(value)
        if kind is UserFunction:
            found: UserFunction = value
            return found
        if kind is MethodType:
            value = value.__func__
        elif (
            callable(value)
            and (issubclass(kind, Model | Plain) or is_user_class(kind))
            and kind.__dictoffset__
        ):
            own = object.__getattribute__(value, "__dict__")
            value = own.get("__wrapped__", own.get("func", vars(kind).get("__call__")))
        else:
            break
    return None


def note_callback(value: Value, how: Handing, package: Origin | None = None) -> None:
    """`package` is the unseen code that got it. An argument is called at once, and the others at the end."""
    machine, function = current(), function_in(value)
    if function is not None and function.site not in machine.callbacks and _may_call(package):
        machine.callbacks[function.site] = Callback(value, how, package)
        if how is Handing.ARGUMENT and function.site in machine.plan.callbacks:
            _call(value)


def _may_call(package: Origin | None) -> bool:
    return package is None or (isinstance(package.root, Imported) and not package.is_within(*_ONLY_LOOK))


def note_arguments(given: Iterable[Value], package: Origin) -> None:
    for value in given:
        if type(value) is Unknown or type(value) in PRIMITIVES:
            continue
        if callable(value):
            note_callback(value, Handing.ARGUMENT, package)
        elif is_user_class(type(value)) and _may_call(package):
            note_methods(value, package)


def note_methods(instance: Value, package: Origin | None = None) -> None:
    """Those of an object whose base class is out of sight, or that unseen code is given."""
    for cls in filter(is_user_class, type(instance).__mro__):
        for name, member in list(vars(cls).items()):
            if type(member) is UserFunction and not name.startswith("_"):
                note_callback(MethodType(member, instance), Handing.METHOD, package)


def call_remaining_callbacks() -> None:
    """For the end of a program."""
    machine = current()
    for site, callback in list(machine.callbacks.items()):
        if site in machine.plan.callbacks and site not in machine.called:
            _call(callback.value)


def _call(callback: Value) -> None:
    with current().repeating():
        try:
            callback(**{ANY_KEYWORDS: None})
        except Exception as error:
            if not was_thrown(error):
                raise

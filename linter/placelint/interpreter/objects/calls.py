"""Calling any value."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType, MethodType

from placelint.interpreter.objects import callbacks, escaped_code, unseen_writes
from placelint.interpreter.objects.attributes import Guarded, is_visible
from placelint.interpreter.objects.functions import ANY_KEYWORDS, UserFunction
from placelint.interpreter.state import limits
from placelint.interpreter.state.faults import fault_in_model
from placelint.interpreter.state.machine import Gap, current, was_thrown
from placelint.interpreter.values import (
    MORE,
    Model,
    Unknown,
    UnknownBase,
    Value,
    active,
    is_user_class,
    is_vague,
    unknown_from,
)
from placelint.interpreter.values.origins import Unmodelled

# What calling a built-in type does, where Python's own constructor cannot cope with unknowns.
CONSTRUCTORS: dict[type, Callable[..., Value]] = {}
_CONSUMERS = (list, tuple, set, frozenset, dict, bytes)


def _consumes(callee: Value) -> bool:
    return isinstance(callee, type) and issubclass(callee, _CONSUMERS) and not hasattr(callee, "_fields")


def _is_vast(value: Value) -> bool:
    """Whether a subclass of a built-in container could exhaust memory on it."""
    return (type(value) is range and bool(value[limits.VALUE_SIZE :])) or (
        type(value) is int and value > 10**8
    )


def call(callee: Value, /, *arguments: Value, **keywords: Value) -> Value:
    """How a model calls a value that came from the user's code."""
    return apply(callee, arguments, keywords)


def apply(callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    kind = type(callee)
    if kind is UserFunction:
        return callee.invoke(arguments, keywords)
    if kind is MethodType and type(callee.__func__) is UserFunction:
        return callee.__func__.invoke((callee.__self__, *arguments), keywords)
    machine = active.machine
    machine.steps_left -= 1
    if machine.steps_left < 0:
        machine.spend(0)
    if isinstance(callee, Unknown):
        unseen_writes.allow_for_call(callee, arguments, keywords)
        given = (*arguments, *keywords.values())
        escaped_code.allow_for_callbacks(given)
        callbacks.note_arguments(given, callee.origin)
        return machine.library.call_unknown(callee, arguments, keywords)
    if kind is type and callee in CONSTRUCTORS:
        callee = CONSTRUCTORS[callee]
    elif kind is FunctionType or kind is MethodType or kind is Guarded:
        pass
    elif not is_visible(callee):
        return Unknown("an opaque call")
    elif _consumes(callee) and any(map(_is_vast, arguments)):
        return current().vast_value()
    elif not callable(callee):
        if isinstance(callee, Model):
            return machine.library.call_unknown(
                Unknown(Unmodelled(kind.__name__), (callee,)), arguments, keywords
            )
        # The real callee was probably lost on the way here, so this is a call of unseen code.
        return apply(machine.fail(TypeError("the object is not callable")), arguments, keywords)
    try:
        if ANY_KEYWORDS in keywords or (arguments and arguments[-1] is MORE):
            arguments, keywords = _spell_out(callee, arguments, keywords)
        result = callee(*arguments, **keywords)
    except Exception as error:
        if was_thrown(error):
            raise
        return _recover(callee, arguments, keywords, error)
    if isinstance(callee, type):
        if machine.journals and hasattr(result, "__dict__"):
            machine.created(result.__dict__)
        if is_user_class(callee):
            escaped_code.allow_for_finalizer(result)
            if issubclass(callee, UnknownBase):
                callbacks.note_methods(result)
    return result


def fold(function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """Runs one of Python's pure functions, if all that it gets is known."""
    if any(map(is_vague, arguments)) or any(map(is_vague, keywords.values())):
        return unknown_from("a string that is partly unknown", *arguments, *keywords.values())
    current().spend(sum(len(text) for text in arguments if isinstance(text, str | bytes)) // 100)
    try:
        return function(*arguments, **keywords)
    except Exception as error:
        return current().fail(error)


def pure(function: Callable[..., Value]) -> Callable[..., Value]:
    """The only form in which the user's code can call a function of Python's own."""
    return lambda *arguments, **keywords: fold(function, arguments, keywords)


def _recover(
    callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value], error: Exception
) -> Value:
    """A model declined, was given arguments that do not fit, or is faulty. The call is then not followed."""
    machine = current()
    fault = fault_in_model(error)
    is_users_own = isinstance(callee, type) and is_user_class(callee) and not issubclass(callee, Model)
    if is_users_own or isinstance(error, RecursionError | MemoryError):
        return machine.fail(error)
    if fault:
        machine.note_fault(fault)
    elif isinstance(error, StopIteration):
        return machine.fail(error)
    name = getattr(callee, "__qualname__", None) if type(callee) in (FunctionType, MethodType, type) else None
    name = name if isinstance(name, str) else type(callee).__name__
    machine.declined.append(Gap(machine.site(), name))
    receiver = callee.__self__ if type(callee) is MethodType else callee
    sources = (receiver,) if isinstance(receiver, Model) else ()
    return machine.library.call_unknown(Unknown(Unmodelled(name), sources), arguments, keywords)


def _spell_out(
    callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> tuple[Sequence[Value], Mapping[str, Value]]:
    """Passes an Unknown for each parameter of a model that `*` or `**` of an unknown may have filled."""
    target = callee.__init__ if isinstance(callee, type) else callee  # type: ignore[misc]
    if (
        target is object.__init__
        and callee.__new__ is object.__new__
        and type(callee).__call__ is type.__call__
    ):
        return (), {}
    if type(target) not in (FunctionType, MethodType):
        target = type(callee).__call__
    if type(getattr(target, "__func__", target)) is not FunctionType:
        return arguments, keywords
    if isinstance(callee, type) and is_user_class(callee) and issubclass(callee, UnknownBase):
        return arguments, keywords
    parameters = list(inspect.signature(target).parameters.values())[0 if target is callee else 1 :]
    kinds = {parameter.kind for parameter in parameters}
    filled = dict(keywords)
    any_keywords = ANY_KEYWORDS in filled
    if inspect.Parameter.VAR_KEYWORD not in kinds:
        filled.pop(ANY_KEYWORDS, None)
    any_positional = bool(arguments) and arguments[-1] is MORE
    if any_positional and inspect.Parameter.VAR_POSITIONAL not in kinds:
        arguments = arguments[:-1][: len(parameters)]
    for parameter in parameters[len(arguments) :]:
        by_position = parameter.kind is inspect.Parameter.POSITIONAL_OR_KEYWORD
        if by_position or (any_keywords and parameter.kind is inspect.Parameter.KEYWORD_ONLY):
            filled.setdefault(parameter.name, Unknown(parameter.name))
    return arguments, filled

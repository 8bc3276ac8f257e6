"""Tells a fault in a model from an exception that says something about the user's program.

Models are called through Python's own protocols, so both arrive the same way. The traceback shows whose code
raised.
"""

from __future__ import annotations

import opcode
import re
from types import FunctionType, TracebackType

from placelint.interpreter.values import is_user_class
from placelint.interpreter.values.signals import Declined

_PACKAGE = __name__.partition(".")[0]
_INTERPRETER = __name__.rsplit(".", 2)[0]
# What a special method raises to say "there is none".
_ANSWERS: dict[str, type[Exception]] = {
    "__getattr__": AttributeError,
    "__getitem__": LookupError,
    "__delitem__": LookupError,
    "__missing__": LookupError,
    "__next__": StopIteration,
}
_MISFIT = re.compile(r"\(\) (takes|missing|got) ")  # Python's words for arguments that fit no signature.


def fault_in_model(error: Exception, answer: type[Exception] | None = None) -> str | None:
    """What went wrong and where, if the error was caught on its way out of a model that did not mean it.

    `answer` is the exception with which the model may say "there is none" to what was asked of it.
    """
    if isinstance(error, Declined) or error.__traceback__ is None:
        return None
    inside = []
    entry = error.__traceback__.tb_next  # The first entry is the code that caught it.
    while entry is not None:
        inside.append(entry)
        entry = entry.tb_next
    in_models = [entry for entry in inside if _is_in_model(entry)]
    if not in_models:
        return None
    answer = answer or _ANSWERS.get(in_models[0].tb_frame.f_code.co_name)
    if _is_answer(error, answer, inside[-1]) or _is_misfit(error, inside[-1]) or _skipped_constructor(error):
        return None
    place = in_models[-1]
    name = f"{place.tb_frame.f_globals['__name__']}.{place.tb_frame.f_code.co_qualname}"
    return f"{type(error).__name__} in {name}, line {place.tb_lineno}: {_message(error)}"


def _is_in_model(entry: TracebackType) -> bool:
    module = entry.tb_frame.f_globals.get("__name__", "")
    return bool(module.startswith(_PACKAGE + ".") and not module.startswith(_INTERPRETER + "."))


def _is_answer(error: Exception, expected: type[Exception] | None, innermost: TracebackType) -> bool:
    if expected is None or not isinstance(error, expected):
        return False
    # A lookup may be left to a real container, but a mistyped attribute must not pass for a missing one.
    return expected is not AttributeError or _instruction(innermost) != "LOAD_ATTR"


def _is_misfit(error: Exception, innermost: TracebackType) -> bool:
    """Whether the user's arguments, passed on with `*` or `**`, do not fit the model that they were for."""
    return (
        type(error) is TypeError
        and _instruction(innermost) == "CALL_FUNCTION_EX"
        and _MISFIT.search(_message(error)) is not None
    )


def _skipped_constructor(error: Exception) -> bool:
    """Whether a user's subclass lacks a field because it never ran the constructor of the model."""
    if not isinstance(error, AttributeError) or not is_user_class(type(error.obj)):
        return False
    constructors = (vars(base).get("__init__") for base in type(error.obj).__mro__)
    return any(type(each) is FunctionType and error.name in each.__code__.co_names for each in constructors)


def _instruction(entry: TracebackType) -> str:
    return opcode.opname[entry.tb_frame.f_code.co_code[entry.tb_lasti]]


def _message(error: Exception) -> str:
    """Unlike `str`, this never runs the `__str__` of a value that the user defined."""
    return " ".join(part for part in error.args if type(part) is str)[:200]

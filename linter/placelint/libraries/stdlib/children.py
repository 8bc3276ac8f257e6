"""How a run enters a child process, and how it tells children apart."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from types import MethodType
from typing import NoReturn

from placelint.interpreter.modelling import (
    PRIMITIVES,
    ProcessEnd,
    Snapshot,
    Unknown,
    UserFunction,
    Value,
    current,
)
from placelint.libraries.stdlib.functools import Partial
from placelint.tensorflow.runtime.state import runtime

_INHERITS = "the process that runs `{}` starts in its parent's present state"
_SETTER = re.compile(
    r"\b(?:set_(?!start_method|defaults)|(?:dis|en)able_|run_functions_|experimental_connect_|parse_config)\w*\("
)
_ANY_VARIABLE = re.compile(r"environ(?:\[.*\] *=[^=]|\.update\()")
# A spawned child inherits the environment, and the program's imports may read it afresh.
_FOR_IMPORTS = re.compile(r"environ(?:\[(?!.(?:CUDA|TF)_).*\] *=[^=]|\.update\()")
_DEEPEST_ARGUMENT = 6
_MOST_ITEMS_COMPARED = 16


def choose_start_method(method: Value = None, force: Value = False) -> None:
    runtime().startup.children_may_be_spawned |= method not in (None, "fork")


def run_as_child(
    work: Callable[[], object], forked_at: Snapshot | None = None, *, may_differ: bool = False
) -> NoReturn:
    """Each child is followed in a run of its own, which ends with it.

    It goes on from the parent's present state. If it really starts from another, an error is in doubt.
    """
    machine, startup = current(), runtime().startup
    startup.enter_child()
    if startup.children_may_be_spawned:
        may_differ |= machine.before_main is None or _has_changed_since(machine.before_main, _FOR_IMPORTS)
    may_differ |= forked_at is not None and _has_changed_since(forked_at, _ANY_VARIABLE)
    if not may_differ or machine.presume(machine.site(), _INHERITS):
        work()
    raise ProcessEnd


def _has_changed_since(snapshot: Snapshot, environment: re.Pattern[str]) -> bool:
    texts = snapshot.code_run_since()
    return snapshot.has_changed() or any(_SETTER.search(each) or environment.search(each) for each in texts)


def code_of(function: Value) -> Hashable:
    """The same for the closures, bound methods and partials that come from one `def`."""
    inner = function.func if type(function) is Partial else function
    inner = inner.__func__ if type(inner) is MethodType else inner
    return inner.site if type(inner) is UserFunction else likeness_of(inner)


def likeness_of(value: Value, depth: int = _DEEPEST_ARGUMENT) -> Hashable:
    """The same for values that the analysis cannot tell apart."""
    current().spend(1)
    kind = type(value)
    if kind in PRIMITIVES:
        return kind.__name__, value
    if isinstance(value, Unknown):
        return Unknown
    if depth and kind is MethodType:
        return likeness_of((value.__func__, value.__self__), depth - 1)
    if depth and kind is Partial:
        return likeness_of((value.func, value.args, value.keywords), depth - 1)
    if depth and kind in (list, tuple, dict) and len(value) <= _MOST_ITEMS_COMPARED:
        items = value.items() if kind is dict else value
        return kind, *(likeness_of(item, depth - 1) for item in items)
    return current().identity(value)

"""Follows the functions that a program leaves to another package, if they may bear on placement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from types import MethodType

from placelint.analysis.blind_spot_wording import is_tensorflows
from placelint.analysis.exploring import Explorer
from placelint.analysis.runs import Entry, Run
from placelint.interpreter.evaluate.modules import SourceModule
from placelint.interpreter.objects.callbacks import function_in
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.state.callbacks import Callback, Handing
from placelint.interpreter.state.plan import Plan
from placelint.interpreter.values import Value, is_user_class
from placelint.interpreter.values.origins import Attribute, Result
from placelint.source import Site
from placelint.tensorflow.runtime.state import Assumptions
from placelint.tensorflow.runtime.unseen_code import is_runnable

_DOUBT = "This happens only if another package calls a function that the program hands to it."
# A function that names none of these only prepares data. They spare a run, and no finding rests on them.
_BEARS_ON_PLACEMENT = re.compile(
    r"\b(?:device|colocate_with|distribute|strategy|\w*Session|keras|layers|Model|Sequential|Variable"
    r"|get_variable|jit_compile|data_format|estimator|tf\.config|tf\.function)\b"
)
_WORD = re.compile(r"[A-Za-z_]\w*")
_MOST_FUNCTIONS_READ = 100


def explore_callbacks(explorer: Explorer, program: Entry, assumptions: Assumptions, first: Run) -> None:
    machine = first.machine
    called = {
        type(each.value.__self__)
        for site, each in machine.callbacks.items()
        if each.how is Handing.METHOD and site in machine.called
    }
    wanted = frozenset(
        site
        for site, callback in machine.callbacks.items()
        if (site not in machine.called or _may_get_other_arguments(callback))
        and _is_likely_called(site, callback, program, called)
        and _bears_on_placement(callback.value)
    )
    if wanted:
        explorer.follow(program, assumptions, Plan(callbacks=wanted), _DOUBT)


def _may_get_other_arguments(callback: Callback) -> bool:
    value = callback.value
    return callback.how is Handing.ARGUMENT and type(value) is UserFunction and bool(value.parameters)


def _is_likely_called(site: Site, callback: Callback, program: Entry, used_directly: set[type]) -> bool:
    """`used_directly` has the classes whose methods the program itself calls."""
    package = callback.package
    if site.source.installed_in or (package is not None and is_tensorflows(package)):
        return False
    if callback.how is Handing.METHOD:
        return type(callback.value.__self__) not in used_directly
    if callback.how is Handing.ARGUMENT or package is None:
        return True
    # Most decorators in a library only wrap. One that belongs to an object, like `app.route`, registers.
    registers = any(isinstance(step, Attribute) and isinstance(step.of, Result) for step in package.chain())
    unit, function = program.job.found.unit, function_in(callback.value)
    is_test = function is not None and function.name.startswith("test")
    return not is_test and (registers or (unit is not None and site.source is unit.source))


def _bears_on_placement(callback: Value) -> bool:
    """Reads the function, and those that it names."""
    pending = [callback]
    read: set[Site] = set()
    while pending:
        value = pending.pop()
        if is_runnable(value):
            return True
        function = function_in(value)
        if function is not None and function.site not in read:
            read.add(function.site)
            text = function.site.text
            if len(read) > _MOST_FUNCTIONS_READ or _BEARS_ON_PLACEMENT.search(text):
                return True
            receiver = value.__self__ if type(value) is MethodType else value
            pending += _named_values(function, receiver, set(_WORD.findall(text)))
    return False


def _named_values(function: UserFunction, receiver: Value, words: set[str]) -> Iterator[Value]:
    """What the words may mean as variables, and as attributes of those."""
    scopes, frame = [function.module.variables], function.enclosing
    while frame is not None:
        scopes.append(frame.variables)
        frame = frame.enclosing
    for value in (receiver, *(scope[word] for scope in scopes for word in words if word in scope)):
        yield value
        for members in _members(value):
            yield from (members[word] for word in (*words, "__init__") if word in members)


def _members(value: Value) -> list[dict[str, Value]]:
    if type(value) is SourceModule:
        return [value.variables]
    is_class = issubclass(type(value), type)
    classes = [cls for cls in (value if is_class else type(value)).__mro__ if is_user_class(cls)]
    own = [] if is_class or not classes else [object.__getattribute__(value, "__dict__")]
    return [*own, *(dict(vars(cls)) for cls in classes)]

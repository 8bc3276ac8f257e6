"""Stands in for the unknown caller of a function or method."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from itertools import islice
from types import MethodType

from placelint.analysis.jobs import EntryCall
from placelint.analysis.scopes import Owners
from placelint.analysis.test_runner import TestRun, class_that_runs, forget_the_machine
from placelint.interpreter.evaluate.modules import SourceModule
from placelint.interpreter.objects.attributes import Guarded, find_attribute
from placelint.interpreter.objects.calls import apply
from placelint.interpreter.objects.functions import ANY_KEYWORDS, UserFunction
from placelint.interpreter.objects.generators import Generator
from placelint.interpreter.state.machine import Machine, current, was_thrown
from placelint.interpreter.values import NOTHING, Unknown, Value, is_user_class, more
from placelint.interpreter.values.origins import Parameter
from placelint.libraries.stdlib.unittest import SkipTest
from placelint.source import Site
from placelint.syntax.tree import KEYWORD_ONLY, VAR_KEYWORD, VAR_POSITIONAL, Class, Def
from placelint.syntax.walk import last_name, walk
from placelint.tensorflow.runtime.state import runtime

_MOST_DECORATORS = 4


class Caller(Enum):
    """What the stand-in caller supplies."""

    ANY = auto()  # Unknown arguments, and a `self` that the class's constructor built from such.
    DEFAULTS = auto()  # The same, but it leaves out the arguments that have defaults.
    ANY_SELF = auto()  # `self` is unknown too, for a class that cannot be built or that is set up later.


def is_test(owners: Owners) -> bool:
    return next((node.name for node in owners if isinstance(node, Def)), "").startswith("test")


def _attempt(action: Callable[[], Value]) -> Value:
    """The program's own exceptions end only the one call."""
    try:
        return action()
    except Exception as error:
        if not was_thrown(error):
            raise
        current().aborted_by = error
        return NOTHING


def _arguments(
    function: UserFunction, given: list[Value], use_defaults: bool
) -> tuple[list[Value], dict[str, Value]]:
    """A value for each parameter that is not given: an unknown, or its default if that is wanted."""
    arguments, keywords = list(given), {}
    for name, kind, _ in function.parameters[len(given) :]:
        value = (
            function.defaults[name]
            if use_defaults and name in function.defaults
            else Unknown(Parameter(name))
        )
        if kind == KEYWORD_ONLY:
            keywords[name] = value
        elif kind < VAR_POSITIONAL:
            arguments.append(value)
        elif kind == VAR_POSITIONAL and not use_defaults:
            arguments += [value, more()]
        elif not use_defaults:
            keywords[ANY_KEYWORDS] = None
    return arguments, keywords


def _constructor(cls: type) -> Value:
    found = find_attribute(cls, "__init__")
    for _ in range(_MOST_DECORATORS):
        inner = NOTHING if isinstance(found, Unknown) else find_attribute(found, "__wrapped__")
        found = found if inner is NOTHING or isinstance(inner, Unknown) else inner
    return found


def _instance_of(cls: Value, use_defaults: bool) -> Value:
    if not isinstance(cls, type) or not is_user_class(cls):
        return Unknown(Parameter("self"))
    constructor = _constructor(cls)
    arguments: list[Value] = [None]
    keywords: dict[str, Value] = {} if isinstance(constructor, Guarded) else {ANY_KEYWORDS: None}
    if isinstance(constructor, UserFunction):
        arguments, keywords = _arguments(constructor, arguments, use_defaults)
    instance = _attempt(lambda: apply(cls, arguments[1:], keywords))
    current().aborted_by = None
    return instance if isinstance(instance, cls) else Unknown(Parameter("self"))


def call_owners(module: SourceModule, owners: Owners, caller: Caller) -> None:
    """Calls each of some nested functions in turn, unless the one around it already has."""
    machine = current()
    cls: Value = None
    module.get(owners[0].name)
    for node in owners:
        site = Site(module.source, node.start, node.end)
        if isinstance(node, Class):
            cls = machine.classes.get(site)
            continue
        function = machine.functions.get(site)
        if function is None:
            return
        if site not in machine.called:
            is_the_test = is_test(owners) and node is next(each for each in owners if isinstance(each, Def))
            if is_the_test and caller is not Caller.ANY_SELF:
                _run_test(
                    module, function, class_that_runs(module, cls, node.name), node, caller is Caller.DEFAULTS
                )
            else:
                if is_the_test:
                    forget_the_machine()  # Its fixtures do not run.
                _call(function, None if caller is Caller.ANY_SELF else cls, node, caller is Caller.DEFAULTS)
            if was_skipped(machine):
                return
        cls = None


def _call(function: UserFunction, cls: Value, node: Def, use_defaults: bool) -> None:
    decorators = set(map(last_name, walk(node.decorators)))
    receiver: list[Value] = []
    if cls is not None and "staticmethod" not in decorators:
        receiver = [cls if "classmethod" in decorators else _instance_of(cls, use_defaults)]
        if function.site in current().called:
            if node.name == "__init__" and _pins_a_resource():
                _call_other_methods(receiver[0], cls)
            return
        if not isinstance(receiver[0], Unknown | type):
            _forget_state(receiver[0], cls)
    result = _attempt(lambda: apply(function, *_arguments(function, receiver, use_defaults)))
    if isinstance(result, Generator):
        _attempt(partial(_advance, result))


def _run_test(
    module: SourceModule, function: UserFunction, cls: Value, node: Def, use_defaults: bool
) -> None:
    member = find_attribute(module if cls is None else cls, node.name)
    is_bound = cls is not None and not any(last_name(each) == "staticmethod" for each in node.decorators)
    if not callable(member) or isinstance(member, MethodType):
        member = function
    instance = _instance_of(cls, use_defaults) if is_bound else None
    result = _attempt(lambda: TestRun(module, function, member, cls, instance).run(use_defaults=use_defaults))
    if isinstance(result, Generator):
        _attempt(partial(_advance, result))


def was_skipped(machine: Machine) -> bool:
    return isinstance(machine.aborted_by, SkipTest)


def _advance(generator: Generator) -> None:
    for _ in islice(generator, 2):
        for use in runtime().open_scopes:
            use.is_opaque = True  # The consumer's code runs here.


def _pins_a_resource() -> bool:
    state = runtime()
    return state.variables_made > 1 and any(use.is_resolved and use.ops for use in state.trace.scopes)


def _call_other_methods(instance: Value, cls: type) -> None:
    """Whichever method joins the variables that a constructor pinned need have no scope of its own."""
    if isinstance(instance, Unknown):
        return
    _forget_state(instance, cls)
    for name, method in list(vars(cls).items()):
        is_public = not name.startswith("_") or name == "__call__"
        if is_public and isinstance(method, UserFunction) and method.site not in current().called:
            _attempt(partial(method.invoke, *_arguments(method, [instance], False)))
    current().aborted_by = None


def _forget_state(instance: Value, cls: type) -> None:
    """Other methods may have run since the constructor, so the plain values that they assign are unknown."""
    texts = [
        method.site.text
        for base in filter(is_user_class, cls.__mro__)
        for name, member in vars(base).items()
        if name != "__init__" and isinstance(method := getattr(member, "fset", None) or member, UserFunction)
    ]
    assigned = set(re.findall(r"\.(\w+)\s*(?:,[^=\n(]*|[-+*/|]?)=(?!=)", "\n".join(texts)))
    own: Value = vars(instance)
    for name, value in list(own.items()):
        is_models = not isinstance(name, str) or name.endswith("_")
        if not is_models and (name in assigned or (type(value) in (list, dict) and not value)):
            own[name] = Unknown(Parameter("self").attribute(name))


def call_named(module: SourceModule, call: EntryCall) -> None:
    """Calls an entry that the user named. The arguments that they left out take their defaults."""
    target: Value = module
    for name in call.function.split("."):
        owner = _instance_of(target, use_defaults=True) if isinstance(target, type) else target
        target = find_attribute(owner, name)
        if target is NOTHING:
            current().hit_limit(f"the entry `{call.function}` is not in this file")
            return
    keywords = dict(call.keywords)
    function = target.__func__ if isinstance(target, MethodType) else target
    if isinstance(function, UserFunction):
        for name, kind, default in function.parameters[len(call.arguments) + (function is not target) :]:
            if default is None and kind not in (VAR_POSITIONAL, VAR_KEYWORD):
                keywords.setdefault(name, Unknown(Parameter(name)))
    apply(target, call.arguments, keywords)

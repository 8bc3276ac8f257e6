"""Stands in for the unknown caller of a function or method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import MethodType

from placelint.analysis.jobs import Call
from placelint.interpreter.access import find_attribute
from placelint.interpreter.calls import apply
from placelint.interpreter.functions import ANY_KEYWORDS, Function
from placelint.interpreter.machine import current, was_thrown
from placelint.interpreter.modules import Module
from placelint.interpreter.values import NOTHING, Unknown, Value, is_user_class
from placelint.source import Site
from placelint.syntax.tree import VAR_POSITIONAL, Node
from placelint.syntax.walk import walk

_UNKNOWN_KEYWORDS = {ANY_KEYWORDS: None}
_SET_UP = ("setUp", "setup_method", "build")


def _attempt(action: Callable[[], Value]) -> Value:
    """The program's own exceptions only end the one call."""
    try:
        return action()
    except Exception as error:
        if not was_thrown(error):
            raise
        current().aborted_by = error
        return NOTHING


def _instance_of(cls: Value) -> Value:
    if not isinstance(cls, type) or not is_user_class(cls):
        return Unknown("self")
    instance = _attempt(lambda: apply(cls, (), _UNKNOWN_KEYWORDS))
    current().aborted_by = None
    return instance if isinstance(instance, cls) else Unknown("self")


def call_owners(module: Module, owners: Sequence[Node]) -> None:
    """Calls each of some nested functions in turn, unless the one around it already has."""
    machine = current()
    cls: Value = None
    if module.variables.get(owners[0][3], NOTHING) is not NOTHING:
        module.get(owners[0][3])
    for node in owners:
        site = Site(module.source, node[1], node[2])
        if node[0] == "Class":
            cls = machine.classes.get(site)
            continue
        function = machine.functions.get(site)
        if function is None:
            return
        if site not in machine.called:
            _call(function, cls, node)
        cls = None


def _call(function: Function, cls: Value, node: Node) -> None:
    machine = current()
    decorators = {part[-1] for part in walk(node[5]) if part[0] in ("Name", "Attribute")}
    arguments: list[Value] = []
    if cls is not None and "staticmethod" not in decorators:
        arguments = [cls if "classmethod" in decorators else _instance_of(cls)]
        if function.site in machine.called:
            return
        if node[3].startswith("test"):
            for name in _SET_UP[:2]:
                if isinstance(hook := find_attribute(arguments[0], name), MethodType):
                    _attempt(lambda hook=hook: apply(hook, (), {}))  # type: ignore[misc]
        elif not isinstance(arguments[0], Unknown | type):
            _forget_state(arguments[0], cls, function.module)
    if any(kind == VAR_POSITIONAL for _, kind, _ in function.parameters):
        named = [name for name, kind, _ in function.parameters if kind < VAR_POSITIONAL]
        arguments += [*map(Unknown, named[len(arguments) :]), *Unknown("args")]
    result = _attempt(lambda: function.invoke(arguments, _UNKNOWN_KEYWORDS))
    if hasattr(type(result), "__next__"):  # A generator does nothing until it is advanced.
        _attempt(lambda: _exhaust(result))


def _exhaust(generator: Value) -> None:
    for _ in zip(range(2), generator, strict=False):
        for use in current().library.runtime.open_scopes:  # type: ignore[attr-defined]
            use.is_opaque = True


def _forget_state(instance: Value, cls: type, module: Module) -> None:
    """Other methods may have run since the constructor, so what they assign is unknown."""
    own = vars(instance)
    for name, value in list(own.items()):
        if (isinstance(name, str) and not name.endswith("_") and _is_reassigned(name, cls)) or (type(value) in (list, dict) and not value):
            own[name] = Unknown(f"self.{name}")


def _is_reassigned(name: str, cls: type) -> bool:
    import re

    assignment = re.compile(rf"\.{re.escape(name)}\s*(?:,[^=\n(]*|[-+*/|]?)=(?!=)")
    for base in filter(is_user_class, cls.__mro__):
        for method_name, method in vars(base).items():
            if (
                isinstance(method, Function)
                and method_name != "__init__"
                and assignment.search(method.site.text)
            ):
                return True
    return False


def call_named(module: Module, call: Call) -> None:
    """Calls an entry that the user named. The arguments that they left out take their defaults."""
    target: Value = module
    for name in call.function.split("."):
        owner = _instance_of(target) if isinstance(target, type) else target
        target = find_attribute(owner, name)
        if target is NOTHING:
            current().hit_limit(f"the entry `{call.function}` is not in this file")
            return
    keywords = dict(call.keywords)
    function = getattr(target, "__func__", target)
    if isinstance(function, Function):
        skipped = len(call.arguments) + isinstance(target, MethodType)
        for name, kind, default in function.parameters[skipped:]:
            if default is None and kind not in (VAR_POSITIONAL, VAR_POSITIONAL + 2):
                keywords.setdefault(name, Unknown(name))
    apply(target, call.arguments, keywords)

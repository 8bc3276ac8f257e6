"""Calls of a function that the program picks by a name or a key that is unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from types import MethodType

from placelint.interpreter.objects import attributes
from placelint.interpreter.objects.candidates import CANDIDATES, MOST_LOOKED_AT, function_of
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import Namespace, Unknown, Value, is_open, is_user_class
from placelint.interpreter.values.bindings import is_put_off
from placelint.interpreter.values.containers import may_equal
from placelint.source import HOLE
from placelint.syntax import tree
from placelint.syntax.unit import Unparsable
from placelint.syntax.walk import walk

_MOST_FOLLOWED = 8


def picked_by_name(found: Unknown, owner: Value, name: Value, default: Iterable[Value] = ()) -> Unknown:
    """Marks the unknown as one of the owner's attributes. `name` is unknown, or a string with holes."""
    pattern = name if isinstance(name, str) else HOLE
    found.derived[CANDIDATES] = partial(_members, owner, pattern, list(default))
    return found


def _members(owner: Value, pattern: str, default: list[Value]) -> tuple[list[Value], bool]:
    cls = owner if isinstance(owner, type) else type(owner)
    if isinstance(owner, Namespace):
        names, is_closed = list(owner.variables), False
        if pattern != HOLE:
            known = owner.names()
            names, is_closed = [name for name in known if isinstance(name, str)], not is_open(known)
        if len(names) > MOST_LOOKED_AT or not is_closed:
            names = [name for name in names if not is_put_off(owner.variables.get(name))]
    elif is_user_class(cls):
        bases = [base for base in cls.__mro__ if base is not object]
        members = {name: each for base in reversed(bases) for name, each in vars(base).items()}
        names = [name for name, each in members.items() if not isinstance(each, property)]
        # With no fixed part in the name, it could as well be any attribute that holds a function.
        is_closed = all(map(is_user_class, bases)) and pattern != HOLE
    else:
        return [], False
    current().spend(len(names) // 4)
    matching = [name for name in names if not name.startswith("__") and may_equal(pattern, name)]
    values = [attributes.find_attribute(owner, name) for name in matching]
    return [*filter(lambda value: isinstance(value, Unknown) or callable(value), values), *default], is_closed


def resolve(callee: Unknown) -> Value:
    """The function to call. Each candidate is an arm of an undecided condition, if all can be followed."""
    find: Callable[[], tuple[list[Value], bool]] | None = callee.derived.get(CANDIDATES)
    if find is None:
        return callee
    values, is_closed = find()
    candidates = [(function, value) for value in values if (function := function_of(value))]
    sites = {function.site for function, _ in candidates}
    if is_closed and 0 < len(sites) == len(values) <= _MOST_FOLLOWED:
        for function, value in candidates[:-1]:
            if current().decide(callee.derive(("is", function.site)), site=function.site):
                return value
        return values[-1]
    for function, value in candidates:
        _forget_writes(function, value.__self__ if type(value) is MethodType else None)
    return callee


def _forget_writes(function: UserFunction, receiver: Value) -> None:
    """Makes unknown the globals that the function assigns, and the attributes of its receiver."""
    function.forget_what_it_assigns()
    if receiver is None or not isinstance(function.node, tree.Def) or not function.parameters:
        return
    try:
        body = function.module.unit.code(function.node).body
    except Unparsable as problem:
        function.module.report_unparsable(problem)
        return
    current().spend(len(body))
    for node in walk(body):
        match node:
            case tree.Assign(targets=targets):
                pass
            case tree.AugAssign(target=target) | tree.AnnAssign(target=target):
                targets = (target,)
            case _:
                continue
        for part in walk(targets):
            match part:
                case tree.Attribute(value=tree.Name(name=name)) if name == function.parameters[0].name:
                    unknown = Unknown(f"{part.name}, which {function.name} may set")
                    attributes.set_attribute(receiver, part.name, unknown)

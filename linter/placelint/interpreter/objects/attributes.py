"""Attribute access, which is the only way from one value to another.

The user's code sees inside constants, containers, its own objects and models. Every other object is
opaque, and a built-in method is handed out only inside a `Guarded`, so no real module, file or frame
can be reached.
"""

from __future__ import annotations

import re
from collections import Counter, OrderedDict, defaultdict
from contextlib import suppress
from functools import lru_cache, wraps
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    WrapperDescriptorType,
)

from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.objects.patches import patch_class
from placelint.interpreter.objects.unseen_writes import allow_for_write, forget_settings
from placelint.interpreter.state.faults import fault_in_model
from placelint.interpreter.state.machine import current, was_thrown
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    Model,
    ModuleName,
    Namespace,
    Plain,
    Unknown,
    UnknownBase,
    Value,
    is_user_class,
    more,
)
from placelint.interpreter.values.origins import Described, Unmodelled
from placelint.source import HOLE
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL, POSITIONAL_ONLY

BUILTIN_TYPES = frozenset(
    {
        *PRIMITIVES,
        *(list, tuple, dict, set, frozenset, range, slice, OrderedDict, defaultdict, Counter),
        *(object, type, super, property, staticmethod, classmethod),
    }
)
_VISIBLE_BASES = (Model, Plain, BaseException)
# Methods with which a settings object takes in new values.
_OVERWRITING = ("from_", "load", "merge", "override", "parse", "set", "update", "__dict__")
_LOADS_SETTINGS = re.compile(r"(from|load|merge|override|parse|update)(_(?!state|weights)|$)")
_SIMPLE = (list, dict, str)
_BOUND = (BuiltinFunctionType, MethodWrapperType)
_UNBOUND = (MethodDescriptorType, WrapperDescriptorType, ClassMethodDescriptorType)
_NEEDS_CHECKING = frozenset({*_BOUND, *_UNBOUND, *PRIMITIVES, FunctionType, property})
_PYTHON_2_METHODS = {
    "has_key": "__contains__",
    "iteritems": "items",
    "iterkeys": "keys",
    "itervalues": "values",
}


class Guarded:
    """A method of a built-in type. `methods` checks its arguments before it runs."""

    __slots__ = ("method", "name", "receiver")

    def __init__(self, method: Value, name: str, receiver: Value) -> None:
        self.method = method
        self.name = name
        self.receiver = receiver

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        return current().call_method(self, arguments, keywords)

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return MethodType(self, instance) if instance is not None and self.receiver is NOTHING else self


class CodeObject(Model):
    """A function's `__code__`, which programs read to learn its parameters."""

    def __init__(self, function: UserFunction) -> None:
        named = [name for name, kind, _ in function.parameters if kind <= POSITIONAL]
        self.co_name, self.co_argcount, self.co_varnames = function.name, len(named), (*named, more())


def is_visible(value: Value) -> bool:
    """Whether the user's code may see inside the object or the class."""
    cls = value if isinstance(value, type) else type(value)
    return issubclass(cls, _VISIBLE_BASES) or is_user_class(cls) or cls in BUILTIN_TYPES


def get_attribute(owner: Value, name: str) -> Value:
    value = find_attribute(owner, name)
    if value is NOTHING:
        return current().fail(AttributeError(name))
    return value


def find_attribute(owner: Value, name: str) -> Value:
    """The attribute, or NOTHING if it is certainly absent."""
    kind = type(owner)
    if isinstance(owner, Namespace):
        return owner.get(name)
    if isinstance(owner, Unknown):
        if owner.derived and name.startswith(_OVERWRITING):
            owner.forget_stored()
        if name == "update":
            allow_for_write(owner, NOTHING)
        return owner.derive_attribute(name)
    if kind is UserFunction or kind is MethodType or kind is FunctionType:
        return _function_attribute(owner, name)
    if kind not in _SIMPLE and not is_visible(owner.__self__ if kind is super else owner):
        if name in ("__next__", "__iter__") and hasattr(owner, "__next__"):
            return Guarded(getattr(owner, name), name, owner)
        return Unknown(name)
    if name == "__dict__" and isinstance(owner, type):
        return dict(vars(owner)) if is_user_class(owner) else Unknown(name)
    try:
        value = getattr(owner, name)
    except AttributeError as error:
        return _missing(owner, name, error)
    except Exception as error:
        return current().fail(error)
    return checked(owner, name, value) if type(value) in _NEEDS_CHECKING or name == "__dict__" else value


def checked(owner: Value, name: str, value: Value) -> Value:
    """An attribute's value, in the form that the user's code may hold."""
    kind = type(value)
    if kind not in _NEEDS_CHECKING and name != "__dict__":
        return value
    if kind in _BOUND:
        return Guarded(value, value.__name__, value.__self__)
    if kind in _UNBOUND:
        return Guarded(value, value.__name__, NOTHING)
    if kind in (FunctionType, property) and isinstance(owner, type):
        return _unbound(owner, name, value)
    if name == "__dict__" and kind is not dict:
        return Unknown(name)
    if kind in PRIMITIVES and current().has_open_containers and _may_be_shadowed(owner, name):
        return Unknown(name)
    return value


def _unbound(cls: type, name: str, member: Value) -> Value:
    """A library's method trusts its `self`, so it must not be applied to just any object."""
    definer = next((base for base in cls.__mro__ if vars(base).get(name) is member), None)
    if definer is None or is_user_class(definer):
        return member
    return Unknown(name) if type(member) is property else _for_instances(definer, member)


@lru_cache(maxsize=256)
def _for_instances(cls: type, method: Value) -> Value:
    @wraps(method)
    def checking(*arguments: Value, **keywords: Value) -> Value:
        if arguments and cls in type(arguments[0]).__mro__:
            return method(*arguments, **keywords)
        return current().library.call_unknown(Unknown(Unmodelled(method.__qualname__)), arguments, keywords)

    return checking


def _may_be_shadowed(owner: Value, name: str) -> bool:
    own = _own_attributes(owner)
    return MORE in own and name not in own


def _own_attributes(owner: Value) -> dict[Value, Value]:
    try:
        own = object.__getattribute__(owner, "__dict__")
    except AttributeError:
        return {}
    return own if isinstance(own, dict) else {}


def _missing(owner: Value, name: str, error: AttributeError) -> Value:
    if isinstance(owner, dict) and name in _PYTHON_2_METHODS:
        return find_attribute(owner, _PYTHON_2_METHODS[name])
    kind = type(owner)
    subject = owner.__self__ if kind is super else owner
    cls = subject if isinstance(subject, type) else type(subject)
    if issubclass(cls, Model) and not was_thrown(error):
        if fault := fault_in_model(error, AttributeError):
            current().note_fault(fault)
        if isinstance(subject, UnknownBase) and _LOADS_SETTINGS.match(name):
            forget_settings(subject)
        is_anyones = issubclass(cls, UnknownBase) and is_user_class(cls)
        origin = Described(cls.__name__) if is_anyones else Unmodelled(cls.__name__)
        member = Unknown(origin.attribute(name), (subject,) if isinstance(subject, Model) else ())
        member.receiver = subject
        return member
    return Unknown(name) if _has_unseen_attributes(subject) else NOTHING


def _has_unseen_attributes(owner: Value) -> bool:
    cls = owner if isinstance(owner, type) else type(owner)
    return MORE in _own_attributes(owner) or any(HOLE in vars(base) for base in cls.__mro__)


def is_uncertain(owner: Value, name: str) -> bool:
    """Whether the attribute is out of sight, in an object that may have others than it shows."""
    cls = owner if isinstance(owner, type) else type(owner)
    is_shown = name in _own_attributes(owner) or any(name in vars(base) for base in cls.__mro__)
    return not is_shown and _has_unseen_attributes(owner)


def _function_attribute(function: Value, name: str) -> Value:
    if name == "__call__":
        return function
    if type(function) is MethodType:
        if name == "__self__":
            return function.__self__
        if name == "__func__":
            return Unknown(name) if type(function.__func__) is FunctionType else function.__func__
        if name in ("__get__", "__wrapped__") and type(function.__func__) is FunctionType:
            return Unknown(name)
        return find_attribute(function.__func__, name)
    if name == "__get__":
        return lambda instance, _owner=None: function.__get__(instance, type(instance))
    if type(function) is FunctionType:
        return function.__name__ if name == "__name__" else Unknown(name)
    if name == "__dict__":
        return function.attributes
    if name == "__defaults__" and name not in function.attributes:
        positional = [name for name, kind, _ in function.parameters if kind <= POSITIONAL]
        return tuple(function.defaults[name] for name in positional if name in function.defaults) or None
    if name == "__code__":
        return CodeObject(function)
    absent = Unknown(name) if name.startswith("__") and hasattr(_function_attribute, name) else NOTHING
    return function.attributes.get(name, absent)


def set_attribute(owner: Value, name: Value, value: Value, setter: Value = setattr) -> None:
    machine = current()
    if isinstance(owner, Namespace):
        owner.set(name, value)
    elif isinstance(owner, Unknown):
        allow_for_write(owner, name)
        if not isinstance(name, str) or HOLE in name:
            owner.forget_stored()
        elif owner is not MORE:
            owner.derived.pop(("[]", name), None)  # An attribute and an item are often the same thing.
            machine.store(owner.derived, name, value)
    elif type(owner) is UserFunction:
        machine.store(owner.attributes, name, value)
        if isinstance(name, str) and name in ("__defaults__", "__kwdefaults__"):
            _replace_defaults(owner, value, of_keywords=name == "__kwdefaults__")
    elif not is_writable(owner):
        if isinstance(owner, type):
            patch_class(owner, name, value)
    elif not isinstance(name, str) or HOLE in name or (name == "__dict__" and not isinstance(value, dict)):
        forget_attributes(owner)
    elif name == "__del__":
        return  # It would run at the garbage collector's whim.
    else:
        if name == "__module__" and isinstance(owner, type):
            value = ModuleName(value if isinstance(value, str) else HOLE)
        for journal in machine.journals:
            _record_change(journal, owner, name)
        try:
            setter(owner, name, value)
        except Exception as error:
            machine.fail(error)


def _replace_defaults(function: UserFunction, given: Value, *, of_keywords: bool) -> None:
    kinds = (KEYWORD_ONLY,) if of_keywords else (POSITIONAL_ONLY, POSITIONAL)
    names = [name for name, kind, _ in function.parameters if kind in kinds]
    kept = {name: value for name, value in function.defaults.items() if name not in names}
    if given is None:
        new = {}
    elif type(given) not in (dict, tuple) or any(each is MORE for each in given):
        new = {name: Unknown(f"the default of {name}") for name in names}
    else:
        new = given if type(given) is dict else dict(zip(reversed(names), reversed(given), strict=False))
    function.defaults = kept | new


def _record_change(journal: Value, owner: Value, name: str) -> None:
    if isinstance(owner, type):
        journal.advancing((id(owner), name), lambda: _forget_class_attribute(owner, name))
    else:
        journal.storing(_own_attributes(owner), name)


def is_writable(owner: Value) -> bool:
    """Library classes are shared between runs, so the user's code changes them only through `patches`."""
    return is_user_class(owner) if isinstance(owner, type) else is_visible(owner) and type(owner) is not super


def _forget_class_attribute(owner: type, name: str) -> None:
    with suppress(TypeError, AttributeError):  # `__name__` and its kin take only their own kind of value.
        type.__setattr__(owner, name, Unknown(name))


def forget_attributes(owner: Value) -> None:
    """Some attribute was set, and the analysis cannot tell which."""
    if isinstance(owner, type):
        forget_settings(owner)
    elif isinstance(owner, Model):
        owner._escape_()
    own = _own_attributes(owner)
    is_librarys = isinstance(owner, Model) and not is_user_class(type(owner))
    for name, value in own.items():
        if is_librarys and isinstance(name, str) and name != name.strip("_"):
            continue  # The model's own records, which the real object does not have.
        if type(value) in PRIMITIVES or type(value) in (list, tuple):
            own[name] = Unknown(str(name))
    own[more()] = None


def delete_attribute(owner: Value, name: str) -> None:
    if isinstance(owner, Namespace):
        owner.variables.pop(name, None)
    elif is_writable(owner):
        try:
            delattr(owner, name)
        except Exception as error:
            current().fail(error)

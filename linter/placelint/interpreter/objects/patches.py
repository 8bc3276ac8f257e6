"""Assignments to a library's class, such as `tf.Session.__init__ = wrapper`.

Every run shares the model classes. So a patch shows only to the run that made it, and goes when that ends.
"""

from __future__ import annotations

import inspect
from types import MethodType

from placelint.interpreter.state.machine import Machine, current
from placelint.interpreter.values import NOTHING, Model, Plain, Unknown, Value
from placelint.interpreter.values.origins import Parameter
from placelint.source import HOLE

# The other special methods, such as `__hash__` and `__getattr__`, carry the analysis itself.
_PATCHABLE_SPECIALS = ("__init__", "__call__", "__enter__", "__exit__")
_patches: dict[Machine, list[_Patch]] = {}


class _Patch:
    """A descriptor that gives one run its own value, and any other run what the class had before."""

    def __init__(self, cls: type, name: str, value: Value) -> None:
        self.machine, self.cls, self.name, self.value = current(), cls, name, value
        self.replaced = vars(cls).get(name, NOTHING)

    def __get__(self, instance: object, owner: type) -> Value:
        if current() is not self.machine:
            return self._original(instance, owner)
        if instance is not None and isinstance(self.value, Unknown):
            return self._unknown_member(instance, owner)
        return _bound(self.value, instance, owner)

    def _original(self, instance: object, owner: type) -> Value:
        if self.replaced is NOTHING:
            return getattr(super(self.cls, owner if instance is None else instance), self.name)
        return _bound(self.replaced, instance, owner)

    def _unknown_member(self, instance: object, owner: type) -> Value:
        if self.name != "__init__":
            return Unknown(self.value.origin, (instance,) if isinstance(instance, Model) else ())

        def construct(*_arguments: Value, **_keywords: Value) -> None:
            """The replacement may pass anything to the real constructor."""
            original = self._original(instance, owner)
            parameters = inspect.signature(original).parameters.values()
            original(
                **{
                    each.name: Unknown(Parameter(each.name))
                    for each in parameters
                    if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
                }
            )

        return construct


def _bound(member: Value, instance: object, owner: type) -> Value:
    if hasattr(type(member), "__get__"):
        return type(member).__get__(member, instance, owner)
    # A library's function is an object here, but it becomes a method as any function does.
    is_function = isinstance(member, Model) and "__name__" in vars(member)
    return MethodType(member, instance) if is_function and instance is not None else member


def patch_class(cls: type, name: Value, value: Value) -> None:
    """Sets an attribute of a model class for this run. A name that ends in `_` is the model's own."""
    if not issubclass(cls, Model | Plain) or not isinstance(name, str) or HOLE in name:
        return
    if not name.endswith("_") or name in _PATCHABLE_SPECIALS:
        patch = _Patch(cls, name, value)
        _patches.setdefault(patch.machine, []).append(patch)
        type.__setattr__(cls, name, patch)


def remove_patches(machine: Machine) -> None:
    for patch in reversed(_patches.pop(machine, ())):
        if vars(patch.cls).get(patch.name) is not patch:
            continue  # A run on another thread has patched over it, and it no longer shows to anyone.
        if patch.replaced is NOTHING:
            type.__delattr__(patch.cls, patch.name)
        else:
            type.__setattr__(patch.cls, patch.name, patch.replaced)

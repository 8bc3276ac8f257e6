"""`tf.Module`, and finding the variables and layers among an object's attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from types import MethodType

from placelint.interpreter.modelling import (
    MORE,
    PRIMITIVES,
    ElementType,
    Imported,
    MachineFact,
    Model,
    Plain,
    Result,
    Shape,
    TensorValue,
    Unknown,
    UnknownBase,
    Value,
    call,
    current,
    more,
)
from placelint.libraries.effects import gives_data
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, named
from placelint.tensorflow.runtime.variables import Variable

# The functions and classes in these parts of Keras hold no variables.
_WITHOUT_VARIABLES = tuple(
    f"{prefix}{package}.{part}"
    for prefix in ("", "tensorflow.")
    for package in ("keras", "keras.src", "tf_keras", "tf_keras.src")
    for part in ("activations", "constraints", "initializers", "losses", "regularizers")
)
_PLAIN_CLASSES = ("InputSpec", "TensorShape", "TensorShapeV1")


def snake_case(name: str) -> str:
    words = re.sub(r"(.)([A-Z][a-z]+)", r"\1_\2", name)
    return re.sub(r"([a-z])([A-Z])", r"\1_\2", words).lower()


def attributes(owner: object, *, in_order_of_name: bool = False) -> Iterator[Value]:
    """The objects that the user's code stored on one, with MORE for whatever may be a layer or a variable."""
    kind = type(owner)
    own: dict[Value, Value] = {
        name: value
        for name, value in vars(owner).items()
        if not (isinstance(name, str) and name.endswith("_") and hasattr(kind, name))
    }
    current().spend(1 + len(own) // 8)
    if MORE in own:
        yield more()
    names = [name for name in own if isinstance(name, str)]
    for name in sorted(names) if in_order_of_name else names:
        if type(own[name]) not in PRIMITIVES:
            for leaf in leaves(own[name]):
                yield more() if _may_hold_variables(leaf) else leaf


def _may_hold_variables(leaf: Value) -> bool:
    if isinstance(leaf, UnknownBase):
        return type(leaf).__name__ not in _PLAIN_CLASSES
    if not isinstance(leaf, Unknown) or leaf.is_number:
        return False
    origin = leaf.origin
    if isinstance(origin.root, Shape | TensorValue | ElementType | MachineFact):
        return False
    is_data = not leaf.sources and gives_data(origin)
    made_by = origin.of if isinstance(origin, Result) else origin
    return not (is_data or (isinstance(made_by, Imported) and made_by.is_within(*_WITHOUT_VARIABLES)))


def distinct(items: Iterable[Value]) -> list[Value]:
    """Each item once, and MORE last if there was any."""
    found = {id(item): item for item in items}
    is_open = found.pop(id(MORE), None) is not None
    return [*found.values(), more()] if is_open else list(found.values())


def keeping(variables: Iterable[Value], *, trainable: bool) -> list[Value]:
    """The variables that are trainable, or those that are not, with MORE for any in doubt."""
    kept = []
    for variable in variables:
        flag = variable.trainable
        if isinstance(flag, Unknown):
            kept.append(more())
        elif bool(flag) is trainable:
            kept.append(variable)
    return distinct(kept)


class Tracked:
    """What `tf.Module` looks inside."""

    def held_(self) -> Iterable[Value]:
        return attributes(self, in_order_of_name=True)

    def contents_(self) -> list[Value]:
        """Everything that it holds: its own first, and then that of the modules inside."""
        found: list[Value] = []
        seen, pending = {id(self)}, list[Tracked]([self])
        while pending:
            held = [item for item in pending.pop().held_() if id(item) not in seen]
            seen.update(map(id, held))
            found += held
            pending += [item for item in reversed(held) if isinstance(item, Tracked)]
        return found


@models("Module")
class Module(Tracked, Plain):
    """`tf.Module`: a name scope, and the variables found among its attributes."""

    name_ = prefix_ = ""

    def __init__(self, name: Value = None) -> None:
        self.name_ = snake_case(type(self).__name__) if name is None else name
        with named(self.name_) as prefix:
            self.prefix_ = self._scope_name = prefix  # Sonnet and others look for `_scope_name`.

    @property
    def name(self) -> str:
        return self.name_

    @property
    def name_scope(self) -> Scope:
        return Scope(lambda: named(self.prefix_))

    @classmethod
    def with_name_scope(cls, method: Value) -> _InNameScope:
        return _InNameScope(method)

    @property
    def variables(self) -> tuple[Value, ...]:
        return tuple(
            distinct(item for item in self.contents_() if item is MORE or isinstance(item, Variable))
        )

    @property
    def trainable_variables(self) -> tuple[Value, ...]:
        return tuple(keeping(self.variables, trainable=True))

    @property
    def non_trainable_variables(self) -> tuple[Value, ...]:
        return tuple(keeping(self.variables, trainable=False))

    @property
    def submodules(self) -> tuple[Value, ...]:
        return tuple(distinct(item for item in self.contents_() if item is MORE or isinstance(item, Tracked)))

    def _flatten(self, *_: Value, **__: Value) -> Unknown:
        return Unknown("a module's attributes")

    _checkpoint_dependencies = _unconditional_checkpoint_dependencies = property(_flatten)


class _InNameScope(Model):
    """A method under `Module.with_name_scope`."""

    def __init__(self, method: Value) -> None:
        self.__wrapped__ = method

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, module: Value, /, *arguments: Value, **keywords: Value) -> Value:
        with named(module.prefix_ if isinstance(module, Module) else Unknown("a name")):
            return call(self.__wrapped__, module, *arguments, **keywords)

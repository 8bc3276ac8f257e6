"""Records what each name stands for: members of modules and classes, base classes and signatures."""

from __future__ import annotations

import enum
import inspect
import json
import re
from types import FunctionType, ModuleType
from typing import Any

import tensorflow as tf
from tensorflow.python.util.tf_decorator import TFDecorator

from modules import Modules, is_implementation, is_public, plain_name

_MACHINE_SPECIFIC = re.compile(r"site-packages|^/(tmp|home|root|usr)\b")
_LONGEST_CONSTANT = 200
# Methods are not recorded, but for these, which are traced as functions are.
_RAGGED_METHODS = (
    "bounding_shape", "from_sparse", "from_tensor", "from_value_rowids", "nrows", "row_lengths",
    "to_sparse", "to_tensor", "value_rowids",
)  # fmt: skip


def unwrap(value: Any) -> Any:
    while True:
        if isinstance(value, TFDecorator):
            value = value.decorated_target
        elif isinstance(value, FunctionType) and "_tf_decorator" in vars(value):
            value = value._tf_decorator.decorated_target
        elif isinstance(value, FunctionType) and "__wrapped__" in vars(value):
            value = value.__wrapped__
        else:
            return value


def is_constant(value: Any) -> bool:
    if type(value) in (tuple, list):
        return len(value) <= _LONGEST_CONSTANT and all(map(is_constant, value))
    if type(value) is str:
        return len(value) <= _LONGEST_CONSTANT and not _MACHINE_SPECIFIC.search(value)
    return value is None or type(value) in (bool, int, float)


def signature(value: Any) -> inspect.Signature | None:
    """The parameters of a function, or of a class's constructor without `self`."""
    is_class = inspect.isclass(value)
    if is_class:
        value = value.__new__ if value.__init__ is object.__init__ else value.__init__
    value = unwrap(value)
    if not isinstance(value, FunctionType):
        return None
    parameters = list(inspect.signature(value).parameters.values())
    if is_class and parameters and parameters[0].kind != inspect.Parameter.VAR_POSITIONAL:
        del parameters[0]
    return inspect.Signature(parameters)


def _parameter(parameter: inspect.Parameter) -> list[Any]:
    entry, default = [parameter.name, int(parameter.kind)], parameter.default
    if default is parameter.empty:
        return entry
    if isinstance(default, tf.DType):
        return [*entry, {"dtype": default.name}]
    return [*entry, default if is_constant(default) else {}]


def _class_attributes(cls: type) -> dict[str, Any]:
    found = {
        name: getattr(cls, name) if type(value).__name__ == "classproperty" and name.isupper() else value
        for name, value in vars(cls).items()
    }
    if issubclass(cls, enum.Enum):
        found.update(cls.__members__)
    descriptor = getattr(cls, "DESCRIPTOR", None)
    if hasattr(descriptor, "enum_values_by_name"):
        found = {name: value.number for name, value in descriptor.enum_values_by_name.items()}
        found.update({name: getattr(cls, name) for name in descriptor.nested_types_by_name})
    return {
        name: value
        for name, value in sorted(found.items())
        if not name.startswith("_") and (is_constant(value) or isinstance(value, (enum.Enum, type, tf.DType)))
    }


def _as_function(method: Any) -> Any:
    """A method that has been looked up on its class, as a plain function."""
    if not inspect.ismethod(method):
        return method

    def function(**arguments: Any) -> Any:
        return method(**arguments)

    function.__signature__ = signature(method.__func__).replace(
        parameters=list(signature(method.__func__).parameters.values())[1:]
    )
    return function


class Names:
    """Catalog entries for names, and the functions behind them for the later stages."""

    def __init__(self) -> None:
        self.entries: dict[str, Any] = {}
        self.functions: dict[str, Any] = {}  # By id, as first found, decorators and all.
        self.public_paths: dict[str, list[str]] = {}
        self._modules = Modules()
        self._ids: dict[Any, str] = {}
        self._taken: dict[str, Any] = {}
        first_with: dict[str, str] = {}
        for module, table in self._modules.tables.items():
            members = {
                name: self._member(value, module, name)
                for name, value in table.items()
                if self._is_wanted(module, name, value)
            }
            first = first_with.setdefault(json.dumps(members), module)
            self.entries[f"module:{module}"] = members if first == module else first

    def _is_wanted(self, module: str, name: str, value: Any) -> bool:
        if name in ("absolute_import", "division", "print_function") or name.endswith("_eager_fallback"):
            return False
        if isinstance(value, ModuleType):
            is_described = self._modules.name(value) in self._modules.tables
            return (is_described or is_public(module)) and not re.match(r"_(?!_)", name)
        if name.startswith("_") and not name.startswith("__"):
            is_own = isinstance(value, (type, FunctionType)) and plain_name(value.__module__ or "") == module
            return is_implementation(module) and is_own
        return True

    def _member(self, value: Any, owner: str, name: str) -> list[Any]:
        if isinstance(value, ModuleType):
            return ["module", self._modules.name(value)]
        if isinstance(value, tf.DType):
            return ["dtype", None, value.name]
        if isinstance(value, enum.Enum):
            held = value.value if is_constant(value.value) else None
            return ["enum", f"{self._class_id(type(value))}.{value.name}", held]
        if is_constant(value):
            return ["constant", None, value]
        inner = unwrap(value)
        if isinstance(inner, type):
            return ["class", self._class_id(inner)]
        if isinstance(inner, FunctionType):
            target = self._function_id(inner, value)
            if is_public(owner):
                self.public_paths.setdefault(target, []).append(f"{owner}.{name}")
            return ["function", target]
        kind = "function" if inspect.isroutine(inner) else "object"
        return [kind, self._ids.get(id(inner)) or self._new_id(id(inner), inner, f"{owner}.{name}")]

    def _new_id(self, key: Any, value: Any, dotted: str) -> str:
        dotted = re.sub(r"^.*/site-packages/", "", dotted)  # A deprecated alias has a path for its module.
        stem = target = re.sub(r"^tensorflow\.python\.", "", plain_name(dotted))
        count = 1
        while target in self._taken:
            count += 1
            target = f"{stem}#{count}"
        self._ids[key], self._taken[target] = target, value
        found = signature(value) if isinstance(value, (type, FunctionType)) else None
        if found is not None:
            self.entries[f"signature:{target}"] = [_parameter(each) for each in found.parameters.values()]
        return target

    def _function_id(self, inner: FunctionType, outer: Any) -> str:
        # `tf.raw_ops` holds copies of the generated wrappers on 2.22, and forwards to them on 1.15.
        code = inner.__code__
        if "/gen_" in code.co_filename and code.co_name[0].isupper() and len(code.co_names) == 1:
            outer = inner.__globals__[code.co_names[0]]
            inner = unwrap(outer)
        key = id(inner) if inner.__closure__ else id(inner.__code__)
        if key not in self._ids:
            module = inner.__globals__.get("__name__", inner.__module__)
            name = inner.__qualname__ if "." in inner.__qualname__ else inner.__code__.co_name
            self.functions[self._new_id(key, inner, f"{module}.{name}")] = outer
        return self._ids[key]

    def _class_id(self, cls: type) -> str:
        if id(cls) not in self._ids:
            target = self._new_id(id(cls), cls, f"{cls.__module__}.{cls.__qualname__}")
            bases = [self._class_id(base) for base in cls.__mro__[1:]]
            members = {name: self._member(v, target, name) for name, v in _class_attributes(cls).items()}
            for name in _RAGGED_METHODS if cls is tf.RaggedTensor else ():
                method = _as_function(getattr(cls, name))
                member = self._new_id((target, name), method, f"{target}.{name}")
                self.functions[member], self.public_paths[member] = method, []
                members[name] = ["function", member]
            self.entries[f"class:{target}"] = [bases, members]
        return self._ids[id(cls)]

"""TensorFlow's modules, and what each name in them stands for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from types import FunctionType

from placelint.interpreter.modelling import (
    NOTHING,
    Declined,
    Imported,
    Model,
    Namespace,
    Unknown,
    UnknownBase,
    Value,
    current,
    library_result,
)
from placelint.source import HOLE
from placelint.tensorflow import catalog
from placelint.tensorflow.catalog import Catalog, Constant, Member
from placelint.tensorflow.runtime.arguments import binder, defaults
from placelint.tensorflow.runtime.composites import first_ragged, flattened
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import as_name, emit_op
from placelint.tensorflow.runtime.errors import error_class
from placelint.tensorflow.runtime.registry import model_for, takes_arguments_as_written
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.templates import replay
from placelint.tensorflow.runtime.unseen_code import note_call

_VAR_KEYWORD = 0x08
_RELEASE_NAMES = ("__version__", "VERSION")
_KERAS_2 = {
    "tensorflow": "tf_keras",
    "tensorflow.compat.v2": "tf_keras",
    "tensorflow.compat.v1": "tf_keras.api._v1.keras",
}


class CatalogModule(Namespace):
    """A module of TensorFlow, Keras or slim, whose members the catalog supplies as they are asked for."""

    def __init__(self, name: str, modules: dict[str, CatalogModule]) -> None:
        super().__init__(name)
        self._modules = modules

    def get(self, name: str) -> Value:
        value = self.variables.get(name, NOTHING)
        if value is NOTHING:
            value = self._find(name)
            if value is not NOTHING:
                self.variables[name] = value
        return value

    def _find(self, name: str) -> Value:
        state = runtime()
        if name == "keras" and self.name in _KERAS_2 and state.switches.attribute_is_legacy_keras():
            return self._module(_KERAS_2[self.name])
        member = state.catalog.member(self.name, name) or state.catalog.resolve(f"{self.name}.{name}")
        if member is None:
            # Only the public API is listed whole, and only there do programs test for a name.
            is_public = self.name.startswith("tensorflow") and not {"python", "core", "contrib"} & set(
                self.name.split(".")
            )
            is_absent = is_public and not name.startswith("_") and name not in ("python", "core", "examples")
            return NOTHING if is_absent else Unknown(Imported(f"{self.name}.{name}"))
        if name in _RELEASE_NAMES and member.kind == "constant" and self.name.startswith("tensorflow"):
            return self._release(str(member.value))
        if member.kind != "module":
            state.has_used_keras_3 |= member.target.startswith("keras.src.")
            return value_of(state.version, member)
        return self._module(member.target)

    def _release(self, in_catalog: str) -> str:
        """The project's own, so that its guards go as they will for it. The last number may be unknown."""
        state = runtime()
        release = state.assumptions.release
        if not release or release == state.version or not in_catalog.startswith(f"{state.version}."):
            return in_catalog
        return release if release.count(".") == 2 else f"{release}.{HOLE}"

    def submodule(self, name: str) -> Value:
        """An import finds the real submodule, even if the package has rebound its name."""
        dotted = f"{self.name}.{name}"
        if dotted == "tensorflow.keras":  # The import also replaces the attribute `tf.keras`.
            state = runtime()
            is_legacy = state.switches.imports_legacy_keras()
            member = state.catalog.member(self.name, name) or state.catalog.resolve(dotted)
            assert member is not None
            module = self.variables[name] = self._module(_KERAS_2[self.name] if is_legacy else member.target)
            return module
        is_rebound = self.name == "tensorflow.python" and runtime().catalog.has_module(dotted)
        return self._module(dotted) if is_rebound else self.get(name)

    def _module(self, dotted: str) -> Value:
        python = runtime().python
        if dotted.endswith(".flags"):
            return python.flags_module
        module = self._modules.setdefault(dotted, CatalogModule(dotted, self._modules))
        if dotted.endswith(".app"):
            module.variables["run"] = python.app_module.get("run")
        return module

    def exports(self, name: str) -> bool:
        return name in runtime().catalog.members(self.name)


class EnumMember(Model):
    """A member of an enum."""

    def __init__(self, name: str, value: Constant) -> None:
        self.name, self.value = name, value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EnumMember) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)


def value_of(version: str, member: Member) -> Value:
    if member.kind == "constant":
        return member.value
    if member.kind == "dtype":
        return dtype_object(str(member.value))
    if member.kind == "enum":
        return _enum_member(member.target.rpartition(".")[2], member.value)
    if member.kind == "class":
        return _class(version, member.target)
    if member.kind == "function":
        return _function(version, member.target)
    return model_for(catalog.load(version), member.target) or _unknown(member.target)


def _path(target: str) -> str:
    return f"tensorflow.{target.removeprefix('tensorflow.')}"


def _unknown(target: str) -> Unknown:
    return Unknown(Imported(_path(target)))


_enum_member = cache(EnumMember)


class _UnmodelledClassType(type):
    """Gives a class that no model covers its real constants and nested classes."""

    def __getattr__(cls, name: str) -> Value:
        version, target = type.__getattribute__(cls, "origin_")
        member = catalog.load(version).member(target, name)
        if member is None:
            raise AttributeError(name)
        return value_of(version, member)


class UnmodelledClass(UnknownBase, metaclass=_UnmodelledClassType):
    """A class that the catalog knows and no model covers."""

    origin_ = ("2.22", "")

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        current().library.call_unknown(_unknown(self.origin_[1]), arguments, keywords)


@cache
def _class(version: str, target: str) -> Value:
    known = catalog.load(version)
    name = target.rpartition(".")[2]
    model = model_for(known, target)
    if model is not None:
        return _function(version, target) if isinstance(model, FunctionType) else model
    bases = known.bases(target)
    if any(base.endswith("errors_impl.OpError") for base in bases):
        return error_class(name)
    general: Value = next(
        filter(None, (model_for(known, base, as_base=True) for base in bases)), UnmodelledClass
    )
    return type(general)(name, (general,), {"origin_": (version, target)})


@cache
def _function(version: str, target: str) -> LibraryFunction:
    return LibraryFunction(catalog.load(version), target)


class LibraryFunction(Model):
    """Calls a function's model, or makes its raw op, or replays its template."""

    def __init__(self, known: Catalog, target: str) -> None:
        vars(self).update(catalog_=known, target_=target, __name__=target.rpartition(".")[2])

    catalog_: Catalog
    target_: str

    def __setattr__(self, name: str, value: Value) -> None:
        """Every run shares the functions, so none may change them."""

    @cached_property
    def model_(self) -> Callable[..., object] | None:
        model = model_for(self.catalog_, self.target_)
        return model if callable(model) else None

    @cached_property
    def bind_(self) -> Callable[..., dict[str, Value]] | None:
        signature = self.catalog_.signature(self.target_)
        return None if signature is None else binder(signature)

    @cached_property
    def defaults_(self) -> dict[str, Value]:
        signature = self.catalog_.signature(self.target_)
        return defaults(signature) if signature and not takes_arguments_as_written(self.model_) else {}

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        known, target = self.catalog_, self.target_
        if self.bind_ is None and self.model_ is not None:
            return self.model_(*arguments, **keywords)
        if self.bind_ is not None:
            given = self.bind_(arguments, keywords)
            ragged = first_ragged(given.values())
            if ragged is not None and known.is_elementwise(target):
                flat = self(*map(flattened, arguments), **{k: flattened(v) for k, v in keywords.items()})
                return ragged.with_flat_values_(flat)
            if ragged is not None and (result := ragged.dispatch_(target, given)) is not None:
                return result
            if self.model_ is not None:
                return _call_with_declared(self.model_, {**self.defaults_, **given})
            if op := known.raw_op(target):
                return self._emit(op, given)
            if known.template(target, None) is not None:
                return replay(target, given, self.defaults_)
        machine = current()
        if not known.is_pure(target):
            return machine.library.call_unknown(_unknown(target), arguments, keywords)
        machine.unknown_calls[f"tensorflow.{target}"] += 1
        note_call(Imported(_path(target)), [*arguments, *keywords.values()])
        for use in runtime().open_scopes:
            use.is_opaque = True
        return library_result(_path(target), *arguments, *keywords.values())

    def _emit(self, op: str, given: dict[str, Value]) -> Value:
        definition, renames = self.catalog_.op(op), self.catalog_.raw_renames(self.target_)
        assert definition is not None
        name = as_name(given.pop("name", None), op)
        named = {renames.get(each, each): value for each, value in given.items()} if renames else given
        try:
            inputs = [named.pop(arg.name) for arg in definition.inputs]
        except KeyError:
            raise Declined(f"an input of {op} is not given") from None
        return emit_op(op, inputs, named, name)


def _call_with_declared(model: Callable[..., object], given: dict[str, Value]) -> Value:
    """Passes a model those of the real function's arguments that it has parameters for."""
    code = model.__code__
    if code.co_flags & _VAR_KEYWORD:
        return model(**given)
    declared = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return model(**{name: given[name] for name in declared if name in given})

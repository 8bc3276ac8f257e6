"""Memoised questions about one version of TensorFlow."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import cast

from placelint.tensorflow.catalog import decoding
from placelint.tensorflow.catalog.entries import (
    CasesEntry,
    ClassEntry,
    GradientEntry,
    Json,
    KernelsEntry,
    MemberEntry,
    ModuleEntry,
    OpEntry,
    ParameterEntry,
    TemplatesEntry,
    WrapperEntry,
)
from placelint.tensorflow.catalog.kernels import KernelTable, Support
from placelint.tensorflow.catalog.records import Gradient, Member, OpDef, Signature, Template
from placelint.tensorflow.catalog.store import Store, VersionStore


@cache
def load(version: str) -> Catalog:
    return Catalog(VersionStore(_shipped(), versions().index(version)))


def versions() -> list[str]:
    """The versions that have a catalog, oldest first."""
    return cast("list[str]", _shipped().get("versions", ""))


@cache
def _shipped() -> Store:
    with Path(__file__).with_name("tensorflow.catalog").open("rb") as file:
        return Store(mmap(file.fileno(), 0, access=ACCESS_READ))


class Catalog:
    """What one version of TensorFlow holds: its names, signatures, ops, kernels and traced functions."""

    # `load` keeps each catalog for good, so caching on its methods leaks nothing.
    # ruff: noqa: B019

    def __init__(self, store: VersionStore) -> None:
        self._store = store

    def has_module(self, dotted: str) -> bool:
        return self._module(dotted) is not None

    @cache
    def member(self, owner: str, name: str) -> Member | None:
        """An attribute of a module, or a constant, enum member or nested class of a class."""
        module = self._module(owner)
        tables = (
            [module]
            if module is not None
            else [entry[1] for each in self.bases(owner) if (entry := self._class(each))]
        )
        return next((decoding.member(table[name]) for table in tables if name in table), None)

    @cache
    def members(self, module: str) -> tuple[str, ...]:
        """The names that a star import may bind."""
        return tuple(name for name in self._module(module) or () if not name.startswith("_"))

    @cache
    def resolve(self, dotted: str) -> Member | None:
        parent, _, name = dotted.rpartition(".")
        owner = self.resolve(parent) if parent else None
        found = self.member(owner.target, name) if owner and owner.kind in ("module", "class") else None
        if found is None and self._store.get("module", dotted) is not None:
            return Member("module", dotted)
        return found

    @cache
    def bases(self, class_id: str) -> tuple[str, ...]:
        """The method resolution order, starting with the class itself; empty if it is no class."""
        entry = self._class(class_id)
        return (class_id, *entry[0]) if entry else ()

    @cache
    def signature(self, target: str) -> Signature | None:
        entry = cast("list[ParameterEntry] | None", self._store.get("signature", target))
        return None if entry is None else decoding.signature(entry)

    @cache
    def op(self, name: str) -> OpDef | None:
        entry = cast("OpEntry | None", self._store.get("op", name))
        return decoding.op(entry) if entry else None

    @cache
    def type_attr(self, op: str) -> str | None:
        """The attr that holds the dtype that an op mainly works on."""
        found = self.op(op)
        if found is None:
            return None
        types = [name for name, attr in found.attrs.items() if attr.kind == "type"]
        preferred = ("T", "dtype", *(arg.type_attr for arg in found.inputs + found.outputs), *types)
        return next((name for name in preferred if name in types), None)

    @cache
    def raw_op(self, function_id: str) -> str | None:
        """The op that a generated wrapper makes."""
        entry = cast("WrapperEntry | None", self._store.get("wrapper", function_id))
        return entry[0] if entry else None

    @cache
    def raw_renames(self, function_id: str) -> Mapping[str, str]:
        """The op's input or attr for each parameter of a generated wrapper that is named differently."""
        entry = cast("WrapperEntry | None", self._store.get("wrapper", function_id))
        return entry[1] if entry else {}

    def kernels(self, op: str, attrs: Mapping[str, object]) -> Support | None:
        """(device type, priority) pairs, best first, or None if they depend on an unknown attr."""
        return self.kernel_table(op).lookup(attrs)

    def xla_compiles(self, op: str, attrs: Mapping[str, object], device_type: str) -> bool | None:
        """Whether XLA has a kernel for "CPU" or "GPU". None if the op or a deciding attr is unknown."""
        return None if self.op(op) is None else self._xla_table(op).has_kernel(device_type, attrs)

    def case(self, function_id: str, argument: Callable[[str], Json]) -> str:
        """The id of a call's template: the function's own, unless its arguments choose another.

        `argument` gives a parameter's constant value, {"kind": ...} for a composite tensor, or else {}.
        """
        entry = self._cases(function_id)
        number = entry[1].get(json.dumps(list(map(argument, entry[0])))) if entry else None
        return function_id if number is None else f"{function_id}?{number}"

    @cache
    def driver(self, function_id: str) -> str | None:
        """The parameter whose dtype selects the function's template."""
        entry = self._templates(function_id)
        return entry["driver"] if entry else None

    @cache
    def template(self, function_id: str, dtype: str | None) -> Template | None:
        entry = self._templates(function_id)
        if entry is None:
            return None
        found = decoding.template(entry["variants"][entry["dtypes"].get(dtype or "", 0)])
        if dtype is None or dtype in entry["dtypes"] or entry["driver"] is None:
            return found
        # No trace shows what the function does with this dtype.
        return found._replace(steps=tuple(step._replace(certain=False) for step in found.steps))

    @cache
    def usual_dtype(self, function_id: str) -> str | None:
        """What "$T" means if the driver is left out."""
        entry = self._templates(function_id)
        # A tensor that is left out was passed under another name, with any dtype.
        if entry is None or entry["driver"] in entry["variants"][0]["tensors"]:
            return None
        return next(iter(entry["dtypes"]), None)

    @cache
    def is_pure(self, function_id: str) -> bool:
        """Whether a function is believed to make no variables and to change no TensorFlow state."""
        return bool(self._store.get("pure", function_id))

    @cache
    def is_elementwise(self, function_id: str) -> bool:
        """Whether a function, given ragged tensors, works on their flat values."""
        return bool(self._store.get("elementwise", function_id))

    @cache
    def gradient(self, op: str) -> Gradient | None:
        entry = cast("GradientEntry | None", self._store.get("gradient", op))
        return decoding.gradient(entry) if entry else None

    @cache
    def _module(self, dotted: str) -> dict[str, MemberEntry] | None:
        entry = cast("ModuleEntry | None", self._store.get("module", dotted))
        if entry is None and self._class(dotted) is None:
            alias = self.resolve(dotted)
            entry = alias.target if alias and alias.kind == "module" and alias.target != dotted else None
        return self._module(entry) if isinstance(entry, str) else entry

    @cache
    def _class(self, class_id: str) -> ClassEntry | None:
        return cast("ClassEntry | None", self._store.get("class", class_id))

    @cache
    def _cases(self, function_id: str) -> CasesEntry | None:
        return cast("CasesEntry | None", self._store.get("cases", function_id))

    @cache
    def _templates(self, function_id: str) -> TemplatesEntry | None:
        return cast("TemplatesEntry | None", self._store.get("template", function_id))

    @cache
    def kernel_table(self, op: str) -> KernelTable:
        # The placer takes a name that is not a registered op for a function, which runs anywhere.
        entry = cast("KernelsEntry | None", self._store.get("kernels", op))
        kernels, allowed = entry or ([("DEFAULT", "", 0, {})], {})
        return KernelTable(cast("list[str]", self._store.get("devices", "")), kernels, allowed)

    @cache
    def _xla_table(self, op: str) -> KernelTable:
        entry = cast("KernelsEntry | None", self._store.get("xla", op))
        return KernelTable(("GPU", "CPU"), *(entry or ([], {})))

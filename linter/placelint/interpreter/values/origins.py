"""Where an unknown value came from.

Code asks an origin for its type and fields. Its text, `str(origin)`, is for people only.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, TypeVar, dataclass_transform

from placelint.source import Site

_MOST_STEPS = 12  # A loop such as `node = node.next` would otherwise grow an origin without end.

_Kind = TypeVar("_Kind", bound="Origin")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _origin(cls: type[_Kind]) -> type[_Kind]:
    """Only the type checker holds these frozen: at run time that would make each twice as slow to build."""
    return dataclass(slots=True, unsafe_hash=True, repr=False)(cls)


@lru_cache(maxsize=8192)
def _is_within(own: str, paths: tuple[str, ...]) -> bool:
    return any(own == path or own.startswith(path + ".") for path in paths)


class Origin:
    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    @property
    def root(self) -> Origin:
        """What is left without the attributes, items and calls: `zoo.build` in `zoo.build().layers[0]`."""
        return self

    @property
    def depth(self) -> int:
        return 0

    @property
    def import_path(self) -> str | None:
        """The dotted path of the root, if that was imported."""
        root = self.root
        return root.path if isinstance(root, Imported) else None

    @property
    def last_name(self) -> str:
        """The name that the program last wrote for it, or "". Whatever is read into a name is a guess."""
        return ""

    def is_within(self, *paths: str) -> bool:
        """Whether the root was imported from one of the dotted paths, or from below one."""
        root = self.root
        return type(root) is Imported and _is_within(root.path, paths)

    def chain(self) -> Iterator[Origin]:
        """Itself, what it was taken from, and so on down to the root."""
        origin = self
        while isinstance(origin, Step):
            yield origin
            origin = origin.of
        yield origin

    def attribute(self, name: str) -> Origin:
        return Attribute(self._shortened(), name)

    def item(self) -> Origin:
        return Item(self._shortened())

    def result(self, site: Site | None = None) -> Origin:
        return Result(self._shortened(), site)

    def _shortened(self) -> Origin:
        if self.depth < _MOST_STEPS:
            return self
        first_step = list(self.chain())[-2]
        return Computed(first_step)


@_origin
class Imported(Origin):
    """A module, or a member of one, that is neither in the project nor modelled."""

    path: str

    @property
    def last_name(self) -> str:
        return self.path.rpartition(".")[2]

    def attribute(self, name: str) -> Origin:
        if self.path.count(".") >= _MOST_STEPS:
            return Attribute(self, name)
        return Imported(f"{self.path}.{name}")

    def __str__(self) -> str:
        return self.path


@_origin
class Parameter(Origin):
    """An argument that a caller out of sight supplies."""

    name: str

    @property
    def last_name(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name


@_origin
class Setting(Origin):
    """What whoever starts the program chooses."""

    kind: Literal["flag", "argument", "environment variable"]
    name: str

    def __str__(self) -> str:
        return f"the {self.kind} {'--' if self.kind == 'flag' else ''}{self.name}"


@_origin
class Shape(Origin):
    """A tensor's shape."""

    def __str__(self) -> str:
        return "a tensor's shape"


@_origin
class ElementType(Origin):
    """A tensor's dtype."""

    def __str__(self) -> str:
        return "a dtype"


@_origin
class TensorValue(Origin):
    """The numbers or strings that a tensor holds when the program runs."""

    def __str__(self) -> str:
        return "a tensor's value"


@_origin
class Described(Origin):
    """Anything about which the analysis needs to know nothing more."""

    text: str

    def __str__(self) -> str:
        return self.text


@_origin
class Unmodelled(Origin):
    """A part of a modelled library that its model lacks, or has declined."""

    name: str

    def __str__(self) -> str:
        return self.name


@_origin
class MachineFact(Origin):
    """Something that describes the machine, such as its list of GPUs."""

    text: str

    def __str__(self) -> str:
        return self.text


@_origin
class Step(Origin):
    """Taken from another unknown. Make one with `attribute`, `item` or `result`, which bound the depth."""

    of: Origin

    @property
    def root(self) -> Origin:
        origin = self.of
        while isinstance(origin, Step):
            origin = origin.of
        return origin

    @property
    def depth(self) -> int:
        origin, depth = self.of, 1
        while isinstance(origin, Step):
            origin, depth = origin.of, depth + 1
        return depth


@_origin
class Attribute(Step):
    name: str

    @property
    def last_name(self) -> str:
        return self.name

    def __str__(self) -> str:
        return f"{self.of}.{self.name}"


@_origin
class Item(Step):
    def __str__(self) -> str:
        return f"{self.of}[]"


@_origin
class Result(Step):
    site: Site | None = field(default=None, compare=False)  # The call.

    def __str__(self) -> str:
        return f"{self.of}()"


@_origin
class Computed(Step):
    """Reached by steps that were not kept."""

    def __str__(self) -> str:
        return f"{self.of}..."

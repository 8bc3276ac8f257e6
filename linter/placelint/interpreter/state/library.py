"""What the interpreter asks of the models, since it knows no library itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from placelint.interpreter.values import (
    Unknown,
    Value,
)
from placelint.interpreter.values.effects import Effect
from placelint.interpreter.values.origins import Origin
from placelint.source import Source


class Library(Protocol):
    """Everything outside the project, as the models supply it."""

    def module(self, name: str, *, shadowed: bool) -> Value:
        """The top-level module, or None. `shadowed` says that the project has one of that name too."""

    def is_described(self, package: str) -> bool:
        """Whether enough is known of a package with no model that its source need not be read."""

    def must_run_at_import(self, source: Source) -> bool:
        """Whether a module's top level seems to change a library's state."""

    def effects_of(self, origin: Origin) -> Effect:
        """What an unknown of this origin can do when it is called or entered."""

    def may_write_files(self, callee: Origin) -> bool:
        """Whether a call of an unknown of this origin can make the text of a project's file unknown."""

    def call_unknown(
        self, callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        """The result, and the effects, of a call that the analysis cannot follow."""

    def write_unknown(self, name: str | None) -> None:
        """The program set a part of an unknown, which may be a library's object. None is any name."""

    def unknown_scope(self, manager: Unknown) -> AbstractContextManager[object]:
        """Surrounds code that runs under an unknown context manager or decorator."""

    def outside_all_scopes(self) -> AbstractContextManager[object]:
        """Surrounds an import that was put off, which really ran before any scope opened."""

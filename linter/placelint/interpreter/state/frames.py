"""Name scopes and activations."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from placelint.interpreter.values import Value
from placelint.source import Site, Stack, record_of
from placelint.syntax.tree import Code, Syntax

if TYPE_CHECKING:
    from placelint.interpreter.evaluate.modules import SourceModule
    from placelint.interpreter.objects.generators import Coroutine
    from placelint.interpreter.state.machine import Machine

_START = Syntax(0, 0)


class Handler(NamedTuple):
    """An `except` clause that is waiting."""

    classes: tuple[type, ...]
    recovers: bool = True  # False if it ends by raising or exiting.
    ends_program: bool = False  # An earlier run showed that, so no outer handler saves the program.


class Frame:
    """One activation of a module, class body, function or comprehension."""

    __slots__ = (
        "_stack",
        "_stack_node",
        "caller",
        "caller_stack",
        "code",
        "enclosing",
        "first_argument",
        "generator",
        "handlers",
        "is_class_body",
        "listed_locals",
        "machine",
        "module",
        "node",
        "result",
        "variables",
    )

    def __init__(
        self,
        module: SourceModule,
        variables: dict[str, Value],
        enclosing: Frame | None = None,
        code: Code | None = None,
    ) -> None:
        self.machine: Machine = module.machine
        self.module = module
        self.variables = variables
        self.enclosing = enclosing
        self.code = code
        self.node = _START  # The expression being applied, which is where new ops are defined.
        self.caller: Frame | None = None
        self.caller_stack: Stack | None = None
        self.handlers: tuple[Handler, ...] = ()
        self.result: Value = None
        self.first_argument: Value = None
        self.generator: Coroutine | None = None
        self.is_class_body = False
        self._stack_node: Syntax | None = None
        self.listed_locals: dict[str, Value] | None = None  # What `locals()` has returned.

    def site(self, node: Syntax) -> Site:
        return record_of(Site, (self.module.source, node.start, node.end))

    def stack(self) -> Stack:
        if self.caller_stack is None and self.caller is not None:
            self.caller_stack = self.caller.stack()
        if self.module.source.installed_in and self.caller_stack is not None:
            return self.caller_stack
        # One call often makes many ops, which then share one stack.
        if self._stack_node is not self.node or self._stack.caller is not self.caller_stack:
            self._stack: Stack = record_of(Stack, (self.site(self.node), self.caller_stack))
            self._stack_node = self.node
        return self._stack

    def closure(self) -> Frame | None:
        """The scope that a function defined here can see: class bodies and modules are skipped."""
        if self.is_class_body:
            return self.enclosing
        return None if self.variables is self.module.variables else self

    def owner_of(self, name: str) -> dict[str, Value]:
        """The variables that an assignment to the name writes."""
        code = self.code
        if code is None or name in code.local_names:
            return self.variables
        if name in code.global_names:
            return self.module.variables
        if name in code.nonlocal_names:
            outer = self.enclosing
            while outer is not None:
                if name in outer.variables or (outer.code and name in outer.code.local_names):
                    return outer.variables
                outer = outer.enclosing
        return self.variables

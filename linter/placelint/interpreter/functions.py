"""The user's functions: binding arguments and running bodies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MethodType
from typing import TYPE_CHECKING

from placelint.interpreter import limits
from placelint.interpreter.frames import Frame, Handler
from placelint.interpreter.generators import Generator
from placelint.interpreter.values import MORE, NOTHING, Unknown, Value, more, sources_of
from placelint.source import HOLE
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL, POSITIONAL_ONLY, VAR_POSITIONAL, Code, Node
from placelint.syntax.unit import Unparsable

if TYPE_CHECKING:
    from placelint.interpreter.modules import Module

# As a keyword, it stands for `**` of an unknown mapping: any parameter may have been passed.
ANY_KEYWORDS = HOLE

# Python's protocols catch these around the special method, as an `except` clause would.
_PROTOCOL_HANDLERS = {"__next__": (Handler((StopIteration,)),)}


class Function:
    __slots__ = ("attributes", "defaults", "enclosing", "module", "name", "node", "parameters", "site")

    def __init__(self, node: Node, frame: Frame, defaults: dict[str, Value]) -> None:
        self.node = node
        self.module: Module = frame.module
        self.enclosing = frame.closure()
        self.name: str = node[3] if node[0] == "Def" else "<lambda>"
        self.parameters: Sequence[Node] = node[4] if node[0] == "Def" else node[3]
        self.defaults = defaults
        self.site = frame.site(node)
        self.attributes: dict[str, Value] = {
            "__name__": self.name,
            "__qualname__": self.name,
            "__module__": self.module.name,
        }
        frame.machine.functions[self.site] = self

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        return self.invoke(arguments, keywords)

    def __repr__(self) -> str:
        return f"<function {self.name} at {HOLE}>"

    def invoke(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        machine = self.module.machine
        machine.spend(2)
        try:
            code = self.module.unit.code(self.node) if self.node[0] == "Def" else Code(*self.node[4])
        except Unparsable as problem:
            self.module.report_unparsable(problem)
            return self._give_up(arguments, keywords)
        if machine.depth >= limits.CALL_DEPTH:
            machine.hit_limit(f"calls are nested more than {limits.CALL_DEPTH} deep")
            return self._give_up(arguments, keywords)
        if self.site in machine.called and self._recurses_undecided(code):
            return self._give_up(arguments, keywords)
        try:
            variables = bind(self.parameters, self.defaults, arguments, keywords)
        except TypeError as mismatch:
            return machine.fail(mismatch)
        machine.called.add(self.site)
        frame = Frame(self.module, variables, self.enclosing, code)
        frame.node = self.node
        frame.first_argument = arguments[0] if arguments else None
        frame.decided_before = len(machine.decisions)
        frame.handlers = _PROTOCOL_HANDLERS.get(self.name, ())
        if machine.journals:
            machine.created(variables)
        if code.is_generator:
            return Generator(frame, lambda: machine.execute(code.body, frame))
        frame.caller, machine.frame = machine.frame, frame
        machine.depth += 1
        try:
            machine.execute(code.body, frame)
        finally:
            machine.depth -= 1
            machine.frame, frame.caller = frame.caller, None
        return frame.result

    def _give_up(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        return self.module.machine.library.call_unknown(Unknown(self.name), arguments, keywords)

    def _recurses_undecided(self, code: Code) -> bool:
        """Recursion steered by unknown data would never reach its base case."""
        machine = self.module.machine
        decided, copies = len(machine.decisions), 0
        frame: Frame | None = machine.frame if decided else None
        while frame is not None:
            if frame.code is not None and frame.code.body is code.body and frame.decided_before < decided:
                copies, decided = copies + 1, frame.decided_before
            frame = frame.caller
        return copies >= limits.UNDECIDED_RECURSION


def bind(
    parameters: Sequence[Node],
    defaults: Mapping[str, Value],
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
) -> dict[str, Value]:
    """Each parameter's value. Raises TypeError if the arguments do not fit."""
    bound: dict[str, Value] = {}
    spare = dict(keywords)
    any_keywords = spare.pop(ANY_KEYWORDS, NOTHING) is not NOTHING
    position, any_positional = 0, False
    for name, kind, _ in parameters:
        if kind == VAR_POSITIONAL:
            bound[name], position = tuple(arguments[position:]), len(arguments)
            continue
        if kind > KEYWORD_ONLY:
            bound[name], spare = spare, {}
            if any_keywords:
                bound[name][more()] = Unknown(name)
            continue
        if kind <= POSITIONAL and position < len(arguments):
            any_positional = arguments[position] is MORE
            if not any_positional:
                bound[name] = arguments[position]
                position += 1
                continue
        if kind != POSITIONAL_ONLY and name in spare:
            bound[name] = spare.pop(name)
        elif any_keywords or (any_positional and kind <= POSITIONAL):
            bound[name] = Unknown(f"the argument {name}", sources_of(arguments[position:]))
        elif name in defaults:
            bound[name] = defaults[name]
        else:
            raise TypeError(f"missing the argument {name!r}")
    if spare or (position < len(arguments) and arguments[-1] is not MORE and not any_positional):
        raise TypeError("got an unexpected argument")
    return bound

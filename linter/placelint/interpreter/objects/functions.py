"""The user's functions: binding arguments and running bodies."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import repeat
from operator import is_
from types import MethodType
from typing import TYPE_CHECKING

from placelint.interpreter.objects.generators import Generator
from placelint.interpreter.objects.unseen_writes import is_setting
from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.values import MORE, NOTHING, Exit, Unknown, Value, more, sources_of
from placelint.interpreter.values.origins import Parameter
from placelint.source import HOLE, Site
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL, POSITIONAL_ONLY, VAR_POSITIONAL, Code, Def, Lambda
from placelint.syntax.unit import Unparsable

if TYPE_CHECKING:
    from placelint.interpreter.evaluate.modules import SourceModule

# As a keyword, it stands for `**` of an unknown mapping: any parameter may have been passed.
ANY_KEYWORDS = HOLE

# Iteration catches this around `__next__`, as an `except` clause would.
_AROUND_NEXT = (Handler((StopIteration,)),)
_MOST_WRAPPERS = 3
_AWAITS = re.compile(r"(?:\bawait|\basyncio\.run\(|\.run_until_complete\() *$")
_MORES = repeat(MORE)
_DECLARATION = re.compile(r"^\s*(global|nonlocal) ", re.MULTILINE)


def _runs_at_once(caller: Frame) -> bool:
    """A coroutine is run where it is made. Unless it is awaited there, it may really run later or never."""
    text, start = caller.module.source.text, caller.node.start
    if _AWAITS.search(text, text.rfind("\n", 0, start) + 1, start):
        return True
    return caller.machine.presume(caller.site(caller.node), "the coroutine `{}` runs as soon as it is made")


class UserFunction:
    __slots__ = (
        "_arity",
        "_calls",
        "_code",
        "_has_run",
        "_is_coroutine",
        "_names",
        "attributes",
        "defaults",
        "enclosing",
        "module",
        "name",
        "node",
        "parameters",
        "site",
    )

    def __init__(self, node: Def | Lambda, frame: Frame, defaults: dict[str, Value]) -> None:
        self.node = node
        self._code: Code | None = None
        self._has_run = False
        self.module: SourceModule = frame.module
        self.enclosing = frame.closure()
        self.name: str = node.name if isinstance(node, Def) else "<lambda>"
        self.parameters = node.parameters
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
        machine.steps_left -= 2  # `execute` checks the budget.
        code = self._code or self._prepare()
        if code is None:
            return self._give_up(arguments, keywords)
        if machine.depth >= limits.CALL_DEPTH:
            machine.hit_limit(f"calls are nested more than {limits.CALL_DEPTH} deep")
            machine.steps_left -= limits.STEPS_FOR_RUNAWAY_RECURSION
            return self._give_up(arguments, keywords)
        calls = self._calls
        # Recursion steered by unknown data would never reach its base case.
        if calls and len({*calls, machine.guesses}) > limits.UNDECIDED_RECURSION:
            return self._give_up(arguments, keywords)
        if (
            not keywords
            and len(arguments) == self._arity
            and not (arguments and any(map(is_, arguments, _MORES)))
        ):
            variables = dict(zip(self._names, arguments, strict=False))
        else:
            try:
                variables = bind(self.parameters, self.defaults, arguments, keywords)
            except TypeError as mismatch:
                return machine.fail(mismatch)
        if self._is_coroutine and not _runs_at_once(machine.frame):
            return Unknown("a coroutine that has not run")
        if not self._has_run:
            self._has_run = True
            machine.called.add(self.site)
        frame = Frame(self.module, variables, self.enclosing, code)
        frame.node = self.node
        if arguments:
            frame.first_argument = arguments[0]
        if self.name == "__next__":
            frame.handlers = _AROUND_NEXT
        if machine.journals:
            machine.created(variables)
        if code.is_generator:
            return Generator(frame, lambda: machine.execute(code.body, frame), calls)
        frame.caller, machine.frame = machine.frame, frame
        machine.depth += 1
        calls.append(machine.guesses)
        try:
            machine.execute(code.body, frame)
        except Exception as error:
            if not self._gets_past(error, frame):
                raise
            unknown = self._give_up(arguments, keywords)
            return None if self.name == "__init__" else unknown
        finally:
            calls.pop()
            machine.depth -= 1
            machine.frame, frame.caller = frame.caller, None
        # A constructor may return what an unseen base's does, and Python accepts only None from it.
        return None if self.name == "__init__" and isinstance(frame.result, Unknown) else frame.result

    def _gets_past(self, error: Exception, frame: Frame) -> bool:
        """An installed package's own checks may trip on what the analysis lost, so they end only the call."""
        machine, package = frame.machine, self.module.source.installed_in
        is_way_in = frame.caller is not None and not frame.caller.module.source.installed_in
        # Python's protocols, such as iteration, expect exceptions of the other special methods.
        is_protocol = self.name.startswith("__") and self.name not in ("__init__", "__call__")
        if not package or not is_way_in or is_protocol or error is not machine.raised_by_installed:
            return False
        if isinstance(error, Exit | StopIteration) or machine.recovers_from(error):
            return False
        machine.lose_package(package, f"it raises {type(error).__name__} here")
        return True

    def forget_what_it_assigns(self) -> None:
        """Unseen code got hold of it, and may call it at any time."""
        if not _DECLARATION.search(self.module.source.text, self.node.start, self.node.end):
            return
        code = self._code or self._prepare()
        if code is not None:
            frame = Frame(self.module, {}, self.enclosing, code)
            for name in sorted(code.global_names | code.nonlocal_names):
                if is_setting(frame.owner_of(name).get(name, NOTHING)):
                    frame.owner_of(name)[name] = Unknown(f"{name}, which {self.name} may set")

    def _prepare(self) -> Code | None:
        """Does the work that only the first call needs."""
        try:
            self._code = self.module.unit.code(self.node) if isinstance(self.node, Def) else self.node.code
        except Unparsable as problem:
            self.module.report_unparsable(problem)
            return None
        # One decorator's wrappers of different functions do not recurse when they call each other.
        self._calls: list[int] = self.module.machine.activations.setdefault(
            (self.site, self._wrapped_site()), []
        )
        is_async = self.module.source.text.startswith("async", self.node.start)
        self._is_coroutine: bool = is_async and not self._code.is_generator
        self._names = [name for name, kind, _ in self.parameters if kind <= POSITIONAL]
        self._arity = len(self._names) if len(self._names) == len(self.parameters) else -1
        return self._code

    def _wrapped_site(self) -> Site:
        """Where the function is that this one wraps, through every layer."""
        inner = self
        for _ in range(_MOST_WRAPPERS if self.enclosing else 0):
            captured = () if inner.enclosing is None else inner.enclosing.variables.values()
            candidates = (inner.attributes.get("__wrapped__"), *captured)
            inner = next(
                (each for each in candidates if type(each) is UserFunction and each.site != inner.site), inner
            )
        return inner.site

    def _give_up(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        self.module.machine.spend(0)
        return self.module.machine.library.call_unknown(Unknown(self.name), arguments, keywords)


def bind(
    parameters: Sequence[tuple[str, int, object]],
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
            bound[name] = Unknown(Parameter(name), sources_of(arguments[position:]))
        elif name in defaults:
            bound[name] = defaults[name]
        else:
            raise TypeError(f"missing the argument {name!r}")
    if spare or (position < len(arguments) and arguments[-1] is not MORE and not any_positional):
        raise TypeError("got an unexpected argument")
    return bound

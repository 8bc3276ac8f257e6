"""`contextlib`, whose managers open and close the program's device scopes."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    MORE,
    Entered,
    Generator,
    Leave,
    Model,
    Plain,
    Unknown,
    Value,
    apply,
    call,
    catches,
    current,
    enter,
    get_attribute,
    truth,
    was_thrown,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.functools import Wrapper


class AbstractContextManager(Plain):
    """A manager that gives itself, and does nothing on leaving."""

    def __enter__(self) -> Value:
        return self

    def __exit__(self, *_details: Value) -> Value:
        return None


class ContextDecorator(Plain):
    """A manager that can also decorate a function, and is then entered for each call."""

    def _recreate_cm(self) -> Value:
        return self

    def __call__(self, function: Value) -> Value:
        def inside(*arguments: Value, **keywords: Value) -> Value:
            with Entered(self._recreate_cm()):
                return apply(function, arguments, keywords)

        return Wrapper(inside, function)


class NullContext(AbstractContextManager):
    """`nullcontext`, and any other manager that changes nothing about placement."""

    def __init__(self, enter_result: Value = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Value:
        return self.enter_result


class GeneratorContext(ContextDecorator):
    """What a `@contextmanager` function returns: its generator is paused while the body runs."""

    def __init__(self, start: Callable[[], Value]) -> None:
        self._start = start
        self.gen = start()

    def _recreate_cm(self) -> Value:
        return GeneratorContext(self._start)

    def __enter__(self) -> Value:
        if not isinstance(self.gen, Generator):
            value, self._leave = enter(Unknown("a context manager"))
            return value
        value = next(self.gen, MORE)
        # The generator's `except` clauses are waiting for whatever the body raises.
        self._frame, self._handlers = current().frame, current().frame.handlers
        self._frame.handlers += self.gen._handlers_()
        return Unknown("what a context manager yields") if value is MORE else value

    def __exit__(self, _kind: Value, error: Value, _traceback: Value) -> bool:
        if not isinstance(self.gen, Generator):
            return self._leave(None)
        if current().frame is self._frame:
            self._frame.handlers = self._handlers
        try:
            self.gen.throw(error) if isinstance(error, Exception) else next(self.gen)
        except StopIteration as stop:
            return error is not None and stop is not error
        self.gen.close()
        return False


def contextmanager(function: Value) -> Value:
    def make(*arguments: Value, **keywords: Value) -> GeneratorContext:
        return GeneratorContext(lambda: apply(function, arguments, keywords))

    return Wrapper(make, function)


class ExitStack(AbstractContextManager):
    """`ExitStack`, which leaves its managers and calls its callbacks in reverse order."""

    def __init__(self) -> None:
        self._exits: list[Leave] = []

    def enter_context(self, cm: Value) -> Value:
        value, leave = enter(cm)
        self._exits.append(leave)
        if current().journals:  # A loop of unknown length may have entered any number of others.
            current().advancing(id(self), lambda: self._exits.append(enter(Unknown("further scopes"))[1]))
        return value

    def callback(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
        def leave(_error: Exception | None) -> bool:
            apply(function, arguments, keywords)
            return False

        self._exits.append(leave)
        return function

    def push(self, exit: Value) -> Value:
        method = get_attribute(exit, "__exit__") if hasattr(type(exit), "__exit__") else exit
        self._exits.append(lambda error: truth(call(method, error and type(error), error, None)) is True)
        return exit

    def pop_all(self) -> ExitStack:
        other = ExitStack()
        other._exits, self._exits = self._exits, []
        return other

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __exit__(self, *details: Value) -> bool:
        error = pending = details[1] if isinstance(details[1], Exception) else None
        while self._exits:
            try:
                pending = None if self._exits.pop()(pending) else pending
            except Exception as raised:
                if not was_thrown(raised):
                    raise
                pending = raised
        if pending is not None and pending is not error:
            raise pending
        return error is not None and pending is None


class Suppress(Model):
    """`suppress`: a handler for the given exceptions that carries on."""

    def __init__(self, *classes: Value) -> None:
        self._classes = tuple(cls for cls in classes if isinstance(cls, type))

    def __enter__(self) -> Value:
        self._expecting = current().expecting(*self._classes)
        self._expecting.__enter__()

    def __exit__(self, _kind: Value, error: Value, _traceback: Value) -> bool:
        self._expecting.__exit__(None, None, None)
        return isinstance(error, Exception) and catches(self._classes, error)


class Closing(NullContext):
    """`closing`, which calls `close` on leaving."""

    def __exit__(self, *_details: Value) -> None:
        call(get_attribute(self.enter_result, "close"))


def contextlib_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "contextlib",
        {
            **dict.fromkeys(("contextmanager", "asynccontextmanager"), contextmanager),
            **dict.fromkeys(("nullcontext", "redirect_stdout", "redirect_stderr", "chdir"), NullContext),
            "AbstractContextManager": AbstractContextManager,
            "ContextDecorator": ContextDecorator,
            "ExitStack": ExitStack,
            "closing": Closing,
            "suppress": Suppress,
        },
    )

"""`threading`. A thread runs as soon as it starts, until it ends, sleeps or waits for another."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Model,
    Plain,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
    entries,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.libraries.stdlib.thread_activity import Activity, running_activity, wake_sleepers
from placelint.source import HOLE


class Thread(Model):
    """`threading.Thread`. An exception ends only the thread."""

    _target: Value = None
    _activity: Activity | None = None

    def __init__(
        self,
        group: Value = None,
        target: Value = None,
        name: Value = None,
        args: Value = (),
        kwargs: Value = None,
        *,
        daemon: Value = None,
    ) -> None:
        self._target, self._args, self._kwargs = target, args, kwargs

    def run(self) -> None:
        if self._target is not None:
            apply(self._target, collect(self._args), as_keywords(self._kwargs))

    def start(self) -> None:
        self._activity = Activity(lambda: call(self.run))
        self._activity.resume()

    def join(self, timeout: Value = None) -> None:
        if self._activity is not None:
            self._activity.finish()

    setDaemon = nothing


def as_keywords(mapping: Value) -> dict[str, Value]:
    pairs = [] if mapping is None else entries(mapping)
    return {key if isinstance(key, str) else HOLE: value for key, value in pairs}


class Local(Plain):
    """`threading.local`."""

    def __new__(cls, /, *arguments: Value, **keywords: Value) -> Local:
        local = super().__new__(cls)
        if cls.__init__ is not object.__init__:
            current().thread_locals.append(
                (local, lambda: apply(cls.__init__, (local, *arguments), keywords))
            )
        else:
            current().thread_locals.append((local, nothing))
        return local


class Signal(Model):
    """What a thread waits on until another lets it go: the base of events, conditions and queues."""

    def __init__(self, *_arguments: Value, **_options: Value) -> None:
        self._is_given = False
        self._waiting: list[Activity] = []

    def _wait(self, *_arguments: Value, **_options: Value) -> Unknown:
        activity = running_activity()
        if activity is None:
            # The main thread cannot pause, so the sleepers go on until one lets it go.
            wake_sleepers(until=lambda: self._is_given)
        elif not self._is_given:
            self._waiting.append(activity)
            activity.pause()
        return Unknown("what a wait gives")

    def _give(self, *_arguments: Value, **_options: Value) -> None:
        self._is_given = True
        while self._waiting:
            self._waiting.pop(0).resume()


class Event(Signal):
    """`threading.Event`."""

    wait, set = Signal._wait, Signal._give

    def clear(self) -> None:
        self._is_given = False

    def is_set(self) -> Unknown:
        return Unknown("whether an event is set")

    isSet = is_set


class Condition(AbstractContextManager, Signal):
    """`threading.Condition`."""

    wait = wait_for = Signal._wait
    notify = notify_all = notifyAll = Signal._give
    acquire = release = nothing


class Barrier(Signal):
    """`threading.Barrier`: the last party to arrive lets the others go."""

    def __init__(self, parties: Value, *_arguments: Value, **_options: Value) -> None:
        super().__init__()
        self.parties = parties

    def wait(self, timeout: Value = None) -> Unknown:
        if running_activity() is None or (
            isinstance(self.parties, int) and len(self._waiting) + 1 >= self.parties
        ):
            self._give()
        return self._wait()


class Semaphore(Signal):
    """`threading.Semaphore`. Only one that starts at zero holds a thread back."""

    def __init__(self, value: Value = 1) -> None:
        super().__init__()
        self._is_given = isinstance(value, int) and value > 0

    acquire = __enter__ = Signal._wait
    release = __exit__ = Signal._give


class Lock(Signal):
    """`threading.Lock` and `RLock`. A thread waits while another holds it."""

    def __init__(self) -> None:
        super().__init__()
        self._holders: list[Activity | None] = []  # None is the main thread.

    def __enter__(self) -> bool:
        if self._holders and self._holders[-1] is not running_activity():
            self._wait()
        self._holders.append(running_activity())
        return True

    def acquire(self, blocking: Value = True, timeout: Value = -1) -> bool | Unknown:
        is_sure = blocking is True and isinstance(timeout, int) and timeout < 0
        return self.__enter__() if is_sure else Unknown("whether a lock is free")

    def release(self, *_exception: Value) -> None:
        del self._holders[-1:]
        if not self._holders and self._waiting:
            self._waiting.pop(0).resume()

    __exit__ = release


def threading_module(_library: PythonLibrary) -> LibraryModule:
    classes = (Barrier, Condition, Event, Lock, Semaphore, Thread)
    return LibraryModule(
        "threading", {"local": Local, "RLock": Lock, **{cls.__name__: cls for cls in classes}}
    )

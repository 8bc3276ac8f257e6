"""Session hooks and thread coordinators. TensorFlow's own add nothing that bears on placement."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import (
    Model,
    Unknown,
    Value,
    call,
    collect,
    find_attribute,
    get_attribute,
    is_user_class,
)
from placelint.libraries.namespaces import nothing
from placelint.libraries.stdlib.thread_activity import wake_sleepers
from placelint.tensorflow.api.python_callbacks import may_call
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope


@models("compat.v1.train.SessionRunHook")
@models("compat.v1.train.SessionRunHook", subclasses=True)
class SessionRunHook(Model):
    """The base of a user's hook. It also stands for TensorFlow's own, which call what they were given."""

    given_: tuple[Value, ...] = ()  # Among them may be listeners, a formatter or a feed function.

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        self.given_ = tuple(leaves([arguments, list(keywords.values())]))

    def begin(self) -> None:
        self.tell_listeners_("begin")

    def after_create_session(self, session: Value, coord: Value) -> None:
        self.tell_listeners_("before_save", "after_save")

    def before_run(self, run_context: Value) -> None:
        for each in self.given_:
            may_call(each)

    def after_run(self, run_context: Value, run_values: Value) -> None:
        self.tell_listeners_("before_save", "after_save")

    def end(self, session: Value) -> None:
        self.tell_listeners_("before_save", "after_save", "end")

    def tell_listeners_(self, *events: str) -> None:
        for listener in self.given_:
            for event in events if is_user_class(type(listener)) else ():
                may_call(find_attribute(listener, event))


@models("compat.v1.train.SessionRunArgs")
class SessionRunArgs(Model):
    """What a hook's `before_run` asks to have fetched and fed."""

    def __init__(self, fetches: Value, feed_dict: Value = None, options: Value = None) -> None:
        self.fetches, self.feed_dict, self.options = fetches, feed_dict, options


class RunContext(Model):
    """The `SessionRunContext` that a hook is given around each run."""

    def __init__(self, original_args: SessionRunArgs, session: Value) -> None:
        self.original_args, self.session = original_args, session

    request_stop = nothing


def listed_hooks(*groups: Value) -> list[Value]:
    return [hook for hooks in groups if hooks is not None for hook in collect(hooks)]


def notify(hooks: list[Value], event: str, *arguments: Value) -> list[Value]:
    """Calls a method of each hook whose code is in sight."""
    seen = [hook for hook in hooks if not isinstance(hook, Unknown)]
    return [call(get_attribute(hook, event), *arguments) for hook in seen]


@models("train.Coordinator")
class Coordinator(Model):
    """Tells threads when to stop. Like any loop over data, one that asks it runs at least once."""

    may_stop_ = False
    __init__ = clear_stop = register_thread = raise_requested_exception = nothing

    def join(self, /, *_arguments: Value, **_keywords: Value) -> None:
        wake_sleepers()

    def request_stop(self, /, *_arguments: Value, **_keywords: Value) -> None:
        self.may_stop_ = True

    def should_stop(self) -> bool | Unknown:
        may_stop, self.may_stop_ = self.may_stop_, True
        return may_stop and Unknown("whether to stop")

    def stop_on_exception(self) -> Scope:
        return Scope(nullcontext)  # `join` raises the exception again.

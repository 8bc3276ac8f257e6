"""`keras.callbacks`: the hooks that `fit`, `evaluate` and `predict` call, and what the library's own do."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Model,
    TensorValue,
    Unknown,
    UserFunction,
    Value,
    call,
    collect,
    current,
    find_attribute,
    is_user_class,
    set_attribute,
)
from placelint.libraries.keras.keras_object import StatelessObject, in_keras
from placelint.tensorflow.api.python_callbacks import may_call
from placelint.tensorflow.runtime.nest import leaves

_STAGES = ("train", "test", "predict", "epoch", "batch", "train_batch", "test_batch", "predict_batch")
_HOOKS = tuple(f"on_{stage}_{end}" for stage in _STAGES for end in ("begin", "end"))


def logs() -> Unknown:
    """The losses and metrics so far."""
    return Unknown(TensorValue())


@in_keras("callbacks.Callback", subclasses=True)
class Callback(StatelessObject):
    """Does nothing at any hook. The library's callbacks that only log or save are left at that."""

    model: Value = None
    params: Value = None
    has_escaped_ = False

    def set_model(self, model: Value) -> None:
        vars(self)["model"] = model

    def set_params(self, params: Value) -> None:
        vars(self)["params"] = params

    def on_train_batch_begin(self, batch: Value = None, logs: Value = None) -> None:
        call(find_attribute(self, "on_batch_begin"), batch, logs)

    def on_train_batch_end(self, batch: Value = None, logs: Value = None) -> None:
        call(find_attribute(self, "on_batch_end"), batch, logs)

    def runs_users_code_(self) -> bool:
        return is_user_class(type(self))

    def _escape_(self) -> None:
        """Unseen code, such as the `fit` of an unknown model, may call any hook any number of times."""
        if self.has_escaped_ or not self.runs_users_code_():
            return
        self.has_escaped_ = True
        if self.model is None:
            Callback.set_model(self, Unknown("a model"))
        for hook in _HOOKS:
            may_call(find_attribute(self, hook))


def _do_nothing(_self: Callback, /, *_arguments: Value, **_keywords: Value) -> None:
    pass


for _hook in set(_HOOKS) - set(vars(Callback)):
    setattr(Callback, _hook, _do_nothing)


@in_keras("callbacks.LambdaCallback", subclasses=True)
class _LambdaCallback(Callback):
    """Its hooks are the functions that its constructor is given."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)
        vars(self).update({hook: each for hook in _HOOKS if (each := self.options_.get(hook)) is not None})

    def runs_users_code_(self) -> bool:
        return True


@in_keras("callbacks.LearningRateScheduler", subclasses=True)
class _LearningRateScheduler(Callback):
    """Asks the user's function for each epoch's rate. That may take the current rate too."""

    def on_epoch_begin(self, epoch: Value = None, logs: Value = None) -> None:
        schedule = self.option_("schedule")
        takes_rate = not isinstance(schedule, UserFunction) or len(schedule.parameters) > 1
        call(schedule, epoch, *([Unknown(TensorValue())] if takes_rate else []))

    def runs_users_code_(self) -> bool:
        return True


@in_keras("callbacks.EarlyStopping", "callbacks.TerminateOnNaN", subclasses=True)
class _Stopping(Callback):
    """May end the training after any epoch, depending on the losses."""

    def on_epoch_end(self, epoch: Value = None, logs: Value = None) -> None:
        _may_stop(self.model)


def _may_stop(model: Value) -> None:
    if model is not None and find_attribute(model, "stop_training") is not True:
        set_attribute(model, "stop_training", Unknown("whether a callback stops the training"))


@in_keras("callbacks.CallbackList")
class CallbackList(Model):
    """Calls a hook of each of its callbacks, in order."""

    def __init__(
        self,
        callbacks: Value = None,
        add_history: Value = False,
        add_progbar: Value = False,
        model: Value = None,
        **_params: Value,
    ) -> None:
        given = callbacks.callbacks if isinstance(callbacks, CallbackList) else leaves(callbacks)
        self.callbacks: list[Value] = [each for each in collect(given) if each is not None]
        self.model: Value = None
        self.scope_: Callable[[], AbstractContextManager[object]] = nullcontext  # Surrounds each hook.
        if model is not None:
            self.set_model(model)
            self.set_params(Unknown("the settings of the training"))

    def append(self, callback: Value) -> None:
        current().resizing(self.callbacks, by_appending=True)
        self.callbacks.append(callback)

    def set_model(self, model: Value) -> None:
        self.model = model
        self.notify_("set_model", model)

    def set_params(self, params: Value) -> None:
        self.notify_("set_params", params)

    def runs_users_code_(self) -> bool:
        return any(
            each.runs_users_code_() if isinstance(each, Callback) else is_user_class(type(each))
            for each in self.callbacks
        )

    def notify_(self, hook: str, *arguments: Value, repeats: bool = False) -> None:
        """With `repeats` this call stands for any number of them, so what it changes is unknown after."""
        with current().repeating() if repeats else nullcontext(), self.scope_():
            for callback in self.callbacks:
                method = Unknown("a callback") if callback is MORE else find_attribute(callback, hook)
                if not isinstance(method, Unknown):
                    if method is not NOTHING:
                        call(method, *arguments)
                elif hook.endswith("_end"):
                    # Stopping takes effect only after a step, so unseen code is allowed for from then on.
                    call(method, *arguments, self.model)
                    _may_stop(self.model)


def _forwarding(hook: str) -> Callable[..., None]:
    def forward(self: CallbackList, /, *arguments: Value, **keywords: Value) -> None:
        count = 2 if "batch" in hook or "epoch" in hook else 1
        self.notify_(hook, *[*arguments, *keywords.values(), logs(), logs()][:count])

    return forward


for _hook in _HOOKS:
    setattr(CallbackList, _hook, _forwarding(_hook))

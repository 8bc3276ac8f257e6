"""`Estimator`, which builds a new graph from the user's two functions each time that it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from types import MethodType

from placelint.interpreter.modelling import (
    Imported,
    Model,
    TensorValue,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    current,
    get_attribute,
    sources_of,
)
from placelint.tensorflow.api.config_proto import Message
from placelint.tensorflow.api.data.datasets import Dataset
from placelint.tensorflow.api.distribute.strategies import Strategy
from placelint.tensorflow.api.estimator.run_config import RunConfig
from placelint.tensorflow.api.python_callbacks import run_any_number_of_times
from placelint.tensorflow.api.train.global_step import create_global_step
from placelint.tensorflow.api.train.hooks import SessionRunHook, listed_hooks
from placelint.tensorflow.api.train.monitored_session import (
    MonitoredSession,
    Scaffold,
    WorkerSessionCreator,
)
from placelint.tensorflow.api.train.savers import run_in
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.graphs import Graph
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import on_device
from placelint.tensorflow.runtime.state import internal, runtime

_TRAIN, _EVAL, _PREDICT = "train", "eval", "infer"
_HOOKS = {
    _TRAIN: ("training_hooks", "training_chief_hooks"),
    _EVAL: ("evaluation_hooks",),
    _PREDICT: ("prediction_hooks",),
}
_FETCHES = {_TRAIN: ("train_op", "loss"), _EVAL: ("loss", "eval_metric_ops"), _PREDICT: ("predictions",)}
_MOST_WRAPPERS = 8


class _Record(Model):
    """A named tuple whose fields default to None."""

    fields_: tuple[str, ...] = ()

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        vars(self).update(
            dict.fromkeys(self.fields_) | dict(zip(self.fields_, arguments, strict=False)) | keywords
        )

    def _replace(self, **fields: Value) -> _Record:
        return type(self)(**vars(self) | fields)


@models("estimator.EstimatorSpec")
class EstimatorSpec(_Record):
    """What a `model_fn` returns."""

    fields_ = (
        *("mode", "predictions", "loss", "train_op", "eval_metric_ops", "export_outputs"),
        *("training_chief_hooks", "training_hooks", "scaffold", "evaluation_hooks", "prediction_hooks"),
    )


@models("estimator.TrainSpec")
class TrainSpec(_Record):
    """The training half of `train_and_evaluate`'s arguments."""

    fields_ = ("input_fn", "max_steps", "hooks")


@models("estimator.EvalSpec")
class EvalSpec(_Record):
    """The evaluation half of `train_and_evaluate`'s arguments."""

    fields_ = ("input_fn", "steps", "name", "hooks", "exporters", "start_delay_secs", "throttle_secs")


def _call_with_declared(function: Value, *arguments: Value, **offered: Value) -> Value:
    """Passes only the keywords that the function names and that no `partial` has bound."""
    inner, bound = function, set()
    for _ in range(_MOST_WRAPPERS):
        if isinstance(inner, UserFunction | Unknown):
            break
        if isinstance(inner, MethodType):
            inner = inner.__func__
        elif hasattr(inner, "func"):
            bound.update(inner.keywords)
            inner = inner.func
        else:
            inner = getattr(inner, "__wrapped__", None) or vars(type(inner)).get("__call__")
    declared = {parameter[0] for parameter in inner.parameters} if isinstance(inner, UserFunction) else set()
    wanted = (declared - bound) | {"features"}
    return apply(function, arguments, {name: value for name, value in offered.items() if name in wanted})


@models("estimator.Estimator")
class Estimator(Model):
    """Its session is soft unless the config gives one. A strategy runs the `model_fn` as a replica."""

    def __init__(
        self,
        model_fn: Value,
        model_dir: Value = None,
        config: Value = None,
        params: Value = None,
        warm_start_from: Value = None,
    ) -> None:
        self.model_fn_, self.params = model_fn, {} if params is None else params
        self.config = RunConfig() if config is None else config
        self.variable_counts_: dict[str, int] = {}  # In the latest graph of each mode.

    @property
    def _session_config(self) -> Value:
        """Programs reach for it to change the session of an estimator that exists."""
        settings = get_attribute(self.config, "session_config")
        return Unknown("an estimator's session config") if settings is None else settings

    def train(
        self,
        input_fn: Value,
        hooks: Value = None,
        steps: Value = None,
        max_steps: Value = None,
        saving_listeners: Value = None,
        **_: Value,
    ) -> Estimator:
        self.run_(_TRAIN, input_fn, listed_hooks(hooks, [SessionRunHook(saving_listeners)]))
        return self

    def evaluate(
        self, input_fn: Value, steps: Value = None, hooks: Value = None, *_: Value, **__: Value
    ) -> Value:
        return self.run_(_EVAL, input_fn, hooks)

    def predict(
        self, input_fn: Value, predict_keys: Value = None, hooks: Value = None, *_: Value, **__: Value
    ) -> Value:
        """The real one is a generator, which builds nothing until it is read, perhaps by unseen code."""
        run = partial(self.run_, _PREDICT, input_fn, hooks, has_keys=predict_keys is not None)
        machine = current()
        if machine.presume(machine.site(), "something reads the results of `{}`"):
            return run()
        return _UnreadPredictions(run)

    def run_(self, mode: str, input_fn: Value, hooks: Value, *, has_keys: bool = False) -> Value:
        config = self.config
        if not isinstance(config, RunConfig) or not _is_followed(config, mode):
            return current().library.call_unknown(
                Unknown(Imported(f"tensorflow_estimator.Estimator.{mode}")), [self.model_fn_, input_fn], {}
            )
        is_training = mode == _TRAIN
        strategy = _strategy(config, mode)
        with ExitStack() as scopes:
            scopes.enter_context(self.rebuilding_(mode))
            scopes.enter_context(Graph().entered_())
            if strategy is None:
                scopes.enter_context(on_device(config.training_devices_() if is_training else None))
            else:
                scopes.enter_context(strategy.entered_())
            with internal():
                create_global_step()
            features, labels = self.inputs_(mode, input_fn)
            specs: list[Value] = []

            def build() -> None:
                offered = {"labels": labels, "mode": mode, "params": self.params, "config": config}
                specs.append(_call_with_declared(self.model_fn_, features=features, **offered))

            if strategy is None:
                build()
            else:
                strategy.run(build)
            spec: Value = specs[0] if specs else None  # The hooks that run are the first replica's.
            is_known = isinstance(spec, EstimatorSpec)
            scaffold = spec.scaffold if is_known else Scaffold()
            settings = config.session_config
            if settings is None:
                settings = Message(allow_soft_placement=True)
            creator = WorkerSessionCreator(scaffold, config.master if is_training else "", settings)
            own_hooks = [getattr(spec, name) for name in _HOOKS[mode]] if is_known else []
            session = MonitoredSession(creator, listed_hooks(hooks, *own_hooks))
            if is_known:
                run_in(session.session_, _fetches(spec, mode, has_keys))
            run_any_number_of_times(lambda: _finish(session, scaffold))
        return Unknown(TensorValue())

    @contextmanager
    def rebuilding_(self, mode: str) -> Iterator[None]:
        """Each call makes its variables anew and then drops them, so a loop of epochs adds none."""
        state = runtime()
        before = state.variables_made
        yield
        made = state.variables_made - before
        if self.variable_counts_.get(mode) == made:
            current().repeated_milestones += made
        self.variable_counts_[mode] = made

    def inputs_(self, mode: str, input_fn: Value) -> tuple[Value, Value]:
        """The features and labels. The input function runs under a CPU scope."""
        with on_device("/cpu:0"):
            given = _call_with_declared(input_fn, mode=mode, params=self.params, config=self.config)
        if isinstance(given, Dataset):
            with internal():
                given = given.make_initializable_iterator().get_next()
        if isinstance(given, Unknown):
            given = [Unknown(name, sources_of([given])) for name in ("features", "labels")]
        features, labels = given if isinstance(given, list | tuple) and len(given) == 2 else (given, None)
        return features, None if mode == _PREDICT else labels


class _UnreadPredictions(Model):
    """Runs the model when the program is first seen to read from it."""

    def __init__(self, run: Callable[[], Value]) -> None:
        self.results_: Callable[[], Unknown] = cache(run)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.results_())

    def __next__(self) -> Value:
        return next(iter(self))


def _fetches(spec: EstimatorSpec, mode: str, has_keys: bool) -> list[Value]:
    """With `predict_keys` only some predictions are computed, so none is certain."""
    fetches = [getattr(spec, name) for name in _FETCHES[mode]]
    return [opaque(fetches)] if has_keys else fetches


def _finish(session: MonitoredSession, scaffold: Value) -> None:
    """The rest of the user's code that an estimator calls, once the graph is complete and placed."""
    if isinstance(scaffold, Scaffold) and scaffold.init_fn is not None:
        call(scaffold.init_fn, scaffold, session.session_)
    session.run([])
    session.close()


def _strategy(config: RunConfig, mode: str) -> Value:
    return {_TRAIN: config.train_distribute, _EVAL: config.eval_distribute}.get(mode)


def _is_followed(config: RunConfig, mode: str) -> bool:
    """`experimental_distribute` hands the work to the tasks of a remote cluster."""
    return config.experimental_distribute is None and isinstance(_strategy(config, mode), Strategy | None)


@models("estimator.train_and_evaluate")
def _train_and_evaluate(estimator: Value, train_spec: Value, eval_spec: Value) -> Unknown:
    for method, spec in (("train", train_spec), ("evaluate", eval_spec)):
        options = {name: get_attribute(spec, name) for name in ("input_fn", "hooks")}
        call(get_attribute(estimator, method), **options)
    return Unknown(TensorValue())

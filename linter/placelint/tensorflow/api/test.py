"""`tf.test.TestCase`, whose sessions pin devices and set soft placement, and the decorators of tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from types import MethodType

from placelint.interpreter.modelling import (
    Model,
    TensorValue,
    Unknown,
    Value,
    apply,
    current,
    exit_program,
    sources_of,
)
from placelint.libraries.stdlib import unittest
from placelint.tensorflow.api.config_proto import Message
from placelint.tensorflow.api.session import Session
from placelint.tensorflow.runtime.graphs import Graph
from placelint.tensorflow.runtime.nest import map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, on_device, replacing, users_device_scope
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Operand

_CPU, _GPU = "/device:CPU:0", "/device:GPU:0"


def _values_of(fetches: Value) -> Value:
    return map_leaves(lambda _: Unknown(TensorValue()), fetches)


class _EagerSession(Model):
    """What a test's `session()` gives in eager mode: it only reads values."""

    def run(self, fetches: Value, *_: Value, **__: Value) -> Value:
        return _values_of(fetches)


def _new_session(graph: Value, config: Value, force_gpu: Value) -> Session:
    if config is None or force_gpu is not False:
        is_soft = force_gpu.negated() if isinstance(force_gpu, Unknown) else not force_gpu
        config = Message(allow_soft_placement=is_soft)
    return Session("", graph, config)


@contextmanager
def _as_default(session: Session, use_gpu: Value, force_gpu: Value) -> Iterator[Session]:
    if use_gpu is None:
        use_gpu = runtime().behaviour.tests_use_gpu_by_default
    with ExitStack() as scopes:
        scopes.enter_context(session)
        if force_gpu or not use_gpu:
            scopes.enter_context(on_device(_GPU if force_gpu else _CPU))
        yield session


# A copy and not a base, so that a class may list `parameterized.TestCase` before or after this one.
_Assertions: Value = type(
    "TestCase",
    (Model,),
    {name: member for name, member in vars(unittest.TestCase).items() if name != "__module__"},
)


@models("test.TestCase")
class TestCase(_Assertions):  # type: ignore[misc]
    """`tf.test.TestCase`: a fresh graph for each test, and sessions that choose a device."""

    cached_: Session | None = None

    def setUp(self) -> None:
        self.cached_ = None
        api("compat.v1.reset_default_graph")()

    def session(
        self, graph: Value = None, config: Value = None, use_gpu: Value = None, force_gpu: Value = False
    ) -> Scope:
        return _opening(lambda: _new_session(graph, config, force_gpu), use_gpu, force_gpu)

    def cached_session(
        self, graph: Value = None, config: Value = None, use_gpu: Value = None, force_gpu: Value = False
    ) -> Scope:
        def cached() -> Session:
            self.cached_ = self.cached_ or _new_session(graph, config, force_gpu)
            return self.cached_

        return _opening(cached, use_gpu, force_gpu)

    def test_session(
        self, graph: Value = None, config: Value = None, use_gpu: Value = None, force_gpu: Value = False
    ) -> Scope:
        return (self.cached_session if graph is None else self.session)(graph, config, use_gpu, force_gpu)

    def evaluate(self, tensors: Value) -> Value:
        state = runtime()
        if not state.graph.is_eager and not state.graph.is_function:
            with nullcontext(state.sessions[-1]) if state.sessions else self.cached_session() as session:
                session.run_(tensors, None)
        return _values_of(tensors)

    def __getattr__(self, name: str) -> Value:
        return self.compare_ if name.startswith(("assertAll", "assertNotAll")) else super().__getattr__(name)

    def compare_(self, /, *values: Value, **_options: Value) -> None:
        tensors = [each for each in sources_of(values) if isinstance(each, Operand)]
        if tensors and not any(isinstance(value, Unknown) for value in values):
            self.evaluate(tensors)

    def get_temp_dir(self) -> Value:
        return Unknown("a temporary folder")


def _opening(session: Callable[[], Session], use_gpu: Value, force_gpu: Value) -> Scope:
    def start() -> AbstractContextManager[Value]:
        if runtime().graph.is_eager:
            return nullcontext(_EagerSession())
        return _as_default(session(), use_gpu, force_gpu)

    return Scope(start)


@models("test.main", "python.platform.googletest.main", "python.eager.test.main")
def _main() -> None:
    exit_program()


class _Decorated(Model):
    """A test that runs in some setting. `around` gets a function that runs it, and the test case."""

    def __init__(self, test: Value, around: Callable[[Callable[[], Value], Value], Value]) -> None:
        self.__wrapped__, self.around_ = test, around

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        case = arguments[0] if arguments else None
        return self.around_(lambda: apply(self.__wrapped__, arguments, keywords), case)


def _decorate(target: Value, around: Callable[[Callable[[], Value], Value], Value]) -> Value:
    if not isinstance(target, type):
        return _Decorated(target, around)
    for name, member in list(vars(target).items()):
        if name.startswith("test") and callable(member):
            setattr(target, name, _Decorated(member, around))
    return target


def _decorator(around: Callable[[Callable[[], Value], Value], Value]) -> Value:
    """It may be applied to a test or a class, or first be called with its options."""

    def model(**options: Value) -> Value:
        target = next((options[name] for name in ("func", "fn", "f", "cls") if name in options), None)
        if target is None or isinstance(target, str):
            return lambda test: _decorate(test, around)
        return _decorate(target, around)

    return model


def _in_graph_mode(test: Callable[[], Value], _case: Value) -> Value:
    with runtime().building(runtime().default_graph):
        return test()


def _in_both_modes(test: Callable[[], Value], case: Value) -> None:
    state = runtime()
    session = case.test_session(use_gpu=True) if isinstance(case, TestCase) else nullcontext()
    with suppress(unittest.SkipTest), state.building(state.default_graph), session:
        test()
    with Graph().entered_(), state.building(state.eager):
        test()


def _with_control_flow_v2(test: Callable[[], Value], _case: Value) -> Value:
    with replacing(runtime(), control_flow_v2=True):
        return test()


def _only_if(holds: Callable[[], Value]) -> Value:
    def around(test: Callable[[], Value], _case: Value) -> Value:
        return test() if holds() else current().throw(unittest.SkipTest())

    return around


def _has_gpu() -> Value:
    return api("test.is_gpu_available")()


_UTILITIES = "python.framework.test_util"
for _names, _around in {
    ("deprecated_graph_mode_only",): _in_graph_mode,
    ("run_in_graph_and_eager_modes", "run_all_in_graph_and_eager_modes"): _in_both_modes,
    ("enable_control_flow_v2",): _with_control_flow_v2,
    ("run_v1_only",): _only_if(lambda: not runtime().eager_enabled),
    ("run_v2_only",): _only_if(lambda: runtime().eager_enabled),
    ("run_gpu_only", "run_cuda_only"): _only_if(_has_gpu),
}.items():
    models(*(f"{_UTILITIES}.{name}" for name in _names))(_decorator(_around))


@models(f"{_UTILITIES}.device", f"{_UTILITIES}.use_gpu")
def _device(use_gpu: Value = True) -> Scope:
    return users_device_scope(_GPU if use_gpu and _has_gpu() else _CPU)


models(f"{_UTILITIES}.force_gpu")(lambda: users_device_scope(_GPU))
models(f"{_UTILITIES}.force_cpu")(lambda: users_device_scope(_CPU))

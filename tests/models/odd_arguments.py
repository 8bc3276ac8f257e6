"""Calls models with arguments that are unknown, partly known or of an unexpected kind."""

import inspect
import traceback
from collections import Counter
from contextlib import AbstractContextManager
from functools import partial
from types import FunctionType, MethodType
from unittest import mock

import support
from placelint.interpreter.modelling import (
    BUILTINS,
    Declined,
    Imported,
    Model,
    Plain,
    Unknown,
    current,
    more,
    was_thrown,
)
from placelint.source import HOLE
from placelint.tensorflow.runtime import registry
from placelint.tensorflow.runtime.emitting import constant
from placelint.tensorflow.runtime.namespace import LibraryFunction, value_of
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Operand, Operation, Tensor

PROGRAM = """
    import tensorflow as tf
    {setting}
    probe()
"""
MODES = {
    "1.15": ("1.15", ""),
    "2.22": ("2.22", ""),
    "2.22-graph": ("2.22", "tf.compat.v1.disable_eager_execution()"),
}


def unknown():
    return Unknown(Imported("other.value"))


ODD_VALUES = {
    "tensor": lambda: constant(1.0, "float32"),
    "variable": lambda: api("Variable")(1.0),
    "list of an unknown": lambda: [unknown()],
    "list of unknown length": lambda: [more()],
    "open list": lambda: [constant(1.0, "float32"), more()],
    "empty list": list,
    "open dict": lambda: {"a": unknown(), more(): unknown()},
    "partly unknown text": lambda: f"a{HOLE}",
    "number": lambda: 2,
    "None": lambda: None,
}


def _parameters(callee):
    """The names that can be given by keyword, each with whether it is required."""
    if isinstance(callee, LibraryFunction):
        signature = callee.catalog_.signature(callee.target_)
        if signature is not None:
            starred = {"VAR_POSITIONAL", "VAR_KEYWORD"}
            kinds = {getattr(inspect.Parameter, name).value for name in starred}
            return {
                each.name: not each.has_default for each in signature.parameters if each.kind not in kinds
            }
        callee = callee.model_
    try:
        parameters = inspect.signature(callee).parameters.values()
    except ValueError:
        return {}
    return {
        each.name: each.default is each.empty
        for each in parameters
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def _code_of(callee):
    """What runs when it is called. Many of a library's classes and functions share one model."""
    callee = callee.model_ if isinstance(callee, LibraryFunction) else callee
    return getattr(callee.__init__ if isinstance(callee, type) else callee, "__code__", callee)


def _argument_sets(callee, *, with_odd_values):
    parameters = _parameters(callee)
    required = [name for name, is_required in parameters.items() if is_required]
    yield "unknown", {name: unknown() for name in required}
    yield "all unknown", {name: unknown() for name in parameters}
    for odd in required[:3] if with_odd_values else ():
        for label, make in ODD_VALUES.items():
            yield f"{odd}={label}", {name: make() if name == odd else unknown() for name in required}


class Prober:
    def __init__(self):
        self.faults = {}  # By the model's line that raised.
        self._uses = Counter()

    def attempt(self, label, action):
        current().steps_left = 10**6
        try:
            return action()
        except Declined:
            return None
        except Exception as error:
            if not was_thrown(error):
                frames = traceback.extract_tb(error.__traceback__)
                last = next(
                    (each for each in reversed(frames) if "/runtime/" not in each.filename), frames[-1]
                )
                place = f"{last.filename.rpartition('placelint/')[2]}:{last.lineno}"
                self.faults.setdefault(place, []).append(f"{label}: {error!r}")
            return None

    def call(self, label, callee, depth=2):
        code = _code_of(callee)
        self._uses[code] += 1
        unnamed = getattr(code, "co_posonlyargcount", 0) - (type(callee) is not FunctionType)
        for described, keywords in _argument_sets(callee, with_odd_values=self._uses[code] == 1):
            arguments = [unknown() for _ in range(0 if isinstance(callee, LibraryFunction) else unnamed)]
            result = self.attempt(f"{label}({described})", partial(callee, *arguments, **keywords))
            if depth and "=" not in described:
                self.use(f"{label}({described})", result, depth - 1)

    def use(self, label, value, depth):
        """Reads each public property of a result, and calls each of its public methods."""
        if type(value) is FunctionType:
            self.call(label, value, depth)
        if not isinstance(value, Model | Plain) or isinstance(value, Operand | Operation | tuple):
            return
        if isinstance(value, AbstractContextManager):
            self.attempt(f"with {label}", lambda: (value.__enter__(), value.__exit__(None, None, None)))
        self._uses[type(value), depth] += 1
        if self._uses[type(value), depth] > 2:  # One with defaults, and one with unknown arguments.
            return
        for name in dir(type(value)):
            if not name.startswith("_") and not name.endswith("_"):
                member = self.attempt(f"{label}.{name}", lambda name=name: getattr(value, name, None))
                if type(member) in (FunctionType, MethodType):
                    self.call(f"{label}.{name}", member, depth)


def faults_of(module, mode):
    """What the models that a module registers raise by accident."""
    version, setting = MODES[mode]
    prober, finished = Prober(), []

    def probe():
        seen = set()
        for registration in list(registry.registrations):
            for path in registry.spellings(registration.path) if registration.module == module else ():
                member = runtime().catalog.resolve(path)
                if member and member.kind in ("function", "class") and member.target not in seen:
                    seen.add(member.target)
                    if (value := value_of(version, member)) is not Tensor:  # Only TensorFlow constructs one.
                        prober.call(path.removeprefix("tensorflow."), value)
        finished.append(True)

    with mock.patch.dict(BUILTINS, probe=probe):
        support.trace(PROGRAM.format(setting=setting), "cpu=1,gpu=1", version)
    assert finished
    return prober.faults

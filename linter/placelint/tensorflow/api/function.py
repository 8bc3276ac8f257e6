"""`tf.function`, and the switch that turns its tracing off."""

from __future__ import annotations

from placelint.interpreter.modelling import Value, current
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tracing import FunctionSettings, TracedFunction
from placelint.trace import XlaChoice


@models("function", "python.eager.function.defun", "contrib.eager.defun")
def _function(
    func: Value = None, autograph: Value = True, jit_compile: Value = None, experimental_compile: Value = None
) -> Value:
    compiled = None
    if jit_compile:
        compiled = XlaChoice(current().site())
    elif experimental_compile:
        compiled = XlaChoice(current().site(), keyword="experimental_compile")

    def decorate(function: Value) -> TracedFunction:
        return TracedFunction(function, compiled=compiled, autograph=autograph is not False)

    return decorate if func is None else decorate(func)


@models("config.run_functions_eagerly", "config.experimental_run_functions_eagerly")
def _run_functions_eagerly(run_eagerly: Value) -> None:
    runtime().state(FunctionSettings).runs_eagerly = run_eagerly

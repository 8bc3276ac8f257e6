"""`tf.function`, and the switch that turns its tracing off."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, current, is_open
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tracing import FunctionSettings, TracedFunction
from placelint.trace import XlaChoice


@models("function", "python.eager.function.defun", "contrib.eager.defun")
def _function(
    func: Value = None,
    autograph: Value = True,
    jit_compile: Value = None,
    experimental_compile: Value = None,
    input_signature: Value = None,
) -> Value:
    compiled = None
    if jit_compile:
        compiled = XlaChoice(current().site())
    elif experimental_compile:
        compiled = XlaChoice(current().site(), keyword="experimental_compile")
    is_listed = isinstance(input_signature, list | tuple) and not is_open(input_signature)
    signature = tuple(input_signature) if is_listed else None

    def decorate(function: Value) -> TracedFunction:
        return TracedFunction(
            function, compiled=compiled, autograph=autograph is not False, signature=signature
        )

    return decorate if func is None else decorate(func)


@models("python.ops.control_flow_util.GraphOrParentsInXlaContext")
def _is_in_xla_context() -> bool | Unknown:
    state = runtime()
    if state.state(FunctionSettings).is_compiling:
        return state.graph.is_function
    is_in_sight = state.outermost.is_eager and not state.assumptions.has_unknown_caller
    return False if is_in_sight else Unknown("whether XLA compiles the graph")


@models("config.run_functions_eagerly", "config.experimental_run_functions_eagerly")
def _run_functions_eagerly(run_eagerly: Value) -> None:
    runtime().state(FunctionSettings).runs_eagerly = run_eagerly

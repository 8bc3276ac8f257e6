"""`py_function`, `numpy_function` and `py_func`: ops that call back into Python."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import MORE, TensorValue, Unknown, Value, apply, more
from placelint.tensorflow.api import python_callbacks
from placelint.tensorflow.runtime.emitting import dtype_of, emit, opaque
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor

_Results = Tensor | list[Tensor] | Unknown


def _call_python(op: str, func: Value, inp: Value, dtypes: Value, name: Value) -> _Results:
    given = list(inp) if isinstance(inp, list | tuple) else [more()]

    def received(value: Value) -> Tensor | Unknown:
        return opaque(dtype=dtype_of(value)) if op == "EagerPyFunc" else Unknown(TensorValue())

    def action() -> None:
        apply(func, [each if each is MORE else received(each) for each in given], {})

    if runtime().graph.is_eager:
        python_callbacks.run_once(action)
        return Unknown("a Python function's result")
    if isinstance(dtypes, Unknown):
        python_callbacks.schedule(action)
        return Unknown("a Python function's result")
    is_list = isinstance(dtypes, list | tuple)
    results: list[Tensor] = emit(op, given, Tout=dtypes if is_list else [dtypes], name=name)
    tensors = [each for each in results if isinstance(each, Tensor)]
    for tensor in tensors:
        tensor.lacks_rank_ = True
    python_callbacks.schedule(action, tensors[0].node_ if tensors else None)
    return results if is_list else results[0]


def _python_op(op: str) -> Callable[..., object]:
    def model(func: Value, inp: Value, Tout: Value, name: Value = None, stateful: Value = True) -> object:
        """Without `func` it is a decorator, and without `inp` it is the decorated function."""
        if func is None:
            return lambda decorated: model(decorated, None, Tout, name, stateful)
        chosen = op if stateful else "PyFuncStateless"
        if inp is None:
            return lambda *arguments: _call_python(chosen, func, arguments, Tout, name)
        return _call_python(chosen, func, inp, Tout, name)

    return model


models("compat.v1.py_func", "numpy_function")(_python_op("PyFunc"))
models("py_function")(_python_op("EagerPyFunc"))

"""Utilities whose ops are not modelled, but which run one when eager, and so start the runtime."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, Value
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.symbolic import is_symbolic
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime

_DATASETS = ("image_dataset_from_directory", "text_dataset_from_directory", "timeseries_dataset_from_array")
_ARRAYS = ("arange", "array", "asarray", "eye", "full", "linspace", "ones", "zeros")


@in_keras(*(f"{module}.{name}" for module in ("utils", "preprocessing") for name in _DATASETS))
@in_keras("backend.constant", "backend.ones", "backend.variable", "backend.zeros")
@models(*(f"experimental.numpy.{name}" for name in _ARRAYS))
def _start_runtime(**arguments: Value) -> None:
    state, kind = runtime(), arguments.get("format", "tf")  # Keras 3 can make a Grain dataset instead.
    is_tensorflows = isinstance(kind, str) and kind == "tf"
    if state.graph.is_eager and is_tensorflows and not is_symbolic(list(arguments.values())):
        state.startup.start()
    raise Declined("its ops are not modelled")

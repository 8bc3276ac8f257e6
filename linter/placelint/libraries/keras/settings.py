"""Keras's global settings during one run."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from placelint.interpreter.modelling import Unknown, Value
from placelint.libraries.keras.generations import Generation
from placelint.tensorflow.runtime.state import runtime


@dataclass
class KerasSettings:
    """What `keras.backend` and `keras.mixed_precision` have been told."""

    floatx: Value = "float32"
    epsilon: Value = 1e-7
    image_data_format: Value = "channels_last"
    policy: Value = None
    session: Value = None
    # The layers come from the separate package, up to 2.3. It moves channels last where a CPU needs that,
    # and its optimizers update whole variables with plain assignments.
    is_standalone: bool = False
    # While Keras 3 traces a layer only to build it: returns to the scopes in which that began.
    deferral: Callable[[ExitStack], None] | None = None


def uses_tensorflow(generation: Generation) -> bool | Unknown:
    backend = runtime().switches.keras_backend if generation.has_backends else "tensorflow"
    if isinstance(backend, str):
        return backend == "tensorflow"
    answer: Unknown = backend.derive("is TensorFlow")
    return answer


def is_on_another_backend(generation: Generation) -> bool:
    """Whether Keras is known to run on JAX or PyTorch, so that its weights and ops are not TensorFlow's."""
    return uses_tensorflow(generation) is False

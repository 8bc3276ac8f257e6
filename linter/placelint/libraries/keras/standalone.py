"""The `keras` package up to 2.4, which was installed beside TensorFlow and is not in its catalog.

`tf.keras` began as a copy of it, so its names lead there. `KerasSettings.is_standalone` marks
where the two differ, which they do not in 2.4.
"""

from __future__ import annotations

from itertools import product
from typing import Final

from placelint.interpreter.modelling import NOTHING, Imported, Namespace, Unknown, Value
from placelint.libraries.keras.generations import generation_of
from placelint.libraries.keras.settings import KerasSettings
from placelint.libraries.packages import PythonLibrary
from placelint.tensorflow.runtime.state import api, runtime

_SAME_PACKAGES: Final = """
    activations applications backend callbacks constraints datasets initializers layers losses metrics
    models optimizers preprocessing regularizers utils wrappers
"""
# For each of its packages, the modules of `tf.keras` that hold what it does.
_COUNTERPARTS: Final = {
    "": ("",),
    "engine": ("layers", "models"),
    **{name: (name,) for name in _SAME_PACKAGES.split()},
    "models": ("models", "layers"),  # It imports `Input` and `InputLayer`, and programs take them from there.
}
# `tf.keras` lists the contents of these in the package above.
_INNER_MODULES: Final = """
    backend.common backend.tensorflow_backend
    engine.base_layer engine.input_layer engine.network engine.sequential engine.topology engine.training
    layers.advanced_activations layers.convolutional layers.convolutional_recurrent layers.core
    layers.cudnn_recurrent layers.embeddings layers.local layers.merge layers.noise layers.normalization
    layers.pooling layers.recurrent layers.wrappers
    utils.data_utils utils.generic_utils utils.layer_utils utils.multi_gpu_utils utils.np_utils
    utils.training_utils utils.vis_utils
"""
_MAKES_LAYERS: Final = ("", "applications", "engine", "layers", "models")


def _only_forwards() -> bool:
    return generation_of(runtime().version, "").package_forwards


class _StandaloneModule(Namespace):
    """`keras`, or a module in it. A name that `tf.keras` lacks is unknown, never absent."""

    def __init__(self, name: str = "keras") -> None:
        super().__init__(name)
        self._path = name.partition(".")[2]
        self._package = self._path.partition(".")[0]

    def get(self, name: str) -> Value:
        if name not in self.variables:
            self.variables[name] = self._find(name)
        return self.variables[name]

    def exports(self, name: str) -> bool:
        return not name.startswith("_") and self._counterpart(name) is not None

    def _counterpart(self, name: str) -> str | None:
        known = runtime().catalog
        packages = ("compat.v2.keras", "compat.v1.keras") if _only_forwards() else ("compat.v1.keras",)
        for package, module in product(packages, _COUNTERPARTS[self._package]):
            path = ".".join(filter(None, (package, module, name)))
            if known.resolve(f"tensorflow.{path}") is not None:
                return path
        return None

    def _find(self, name: str) -> Value:
        path = f"{self._path}.{name}".lstrip(".")
        if path in _COUNTERPARTS or path in _INNER_MODULES.split():
            return _StandaloneModule(f"keras.{path}")
        counterpart = None if name.startswith("_") else self._counterpart(name)
        value = NOTHING if counterpart is None else api(counterpart)
        if value is NOTHING:
            return Unknown(Imported(f"keras.{path}"))
        # Programs on `tf.keras` often borrow its data sets and utilities, which changes nothing.
        if self._package in _MAKES_LAYERS and not _only_forwards():
            runtime().state(KerasSettings).is_standalone = True
        return value


def keras_module(library: PythonLibrary) -> _StandaloneModule | None:
    """None on Theano, CNTK or PlaidML, where it makes no TensorFlow op."""
    backend = library.environ.get("KERAS_BACKEND", None)
    return None if isinstance(backend, str) and backend not in ("", "tensorflow") else _StandaloneModule()

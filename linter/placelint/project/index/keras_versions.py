"""Which Keras a file is written for, from the names that it uses."""

from __future__ import annotations

import re
from typing import Final

from placelint.project.index.outline import Mark
from placelint.project.index.version_guards import VersionGuards

# Paths below `keras`. A test holds them against the catalogs.
ONLY_IN_KERAS_2: Final = (
    *("experimental", "estimator", "layers.experimental", "optimizers.experimental"),
    *("layers.LocallyConnected1D", "layers.LocallyConnected2D", "layers.DenseFeatures"),
    *("layers.AbstractRNNCell", "utils.experimental", "utils.SidecarEvaluator"),
)
ONLY_IN_KERAS_3: Final = (
    *("ops", "random", "tree", "distribution", "device", "Variable", "KerasTensor", "Operation"),
    *("utils.PyDataset", "layers.TFSMLayer", "config.backend", "config.set_dtype_policy"),
)


def _uses_of(paths: tuple[str, ...]) -> str:
    """As an attribute, in the module of an import, or as a name that is imported."""
    uses = []
    for path in paths:
        module, _, name = f"keras.{path}".rpartition(".")
        uses += [rf"{re.escape(module)}(?:\.| +import +(?:\w+(?: +as +\w+)?, *)*){name}\b"]
    return "|".join(uses)


# These are long, and most files need none, so each is compiled only when it is used.
_KERAS_2 = (
    rf"{_uses_of(ONLY_IN_KERAS_2)}|layers\.experimental\.preprocessing"
    # Keras 3 keeps these names only to refuse them, or has dropped the method or the argument.
    r"|optimizers\.legacy\b|\.(?:fit|evaluate|predict)_generator\("
    r"|optimizers\.\w+\(\s*lr *=(?=[^=])"
    r"|keras\.(?:engine|utils\.(?:np|generic|vis|layer|conv|data)_utils)\b"
    r"|(?:import|from) +tensorflow_addons\b"
)
# Modules that later releases of Keras 2 moved or dropped, by the last modelled version that has them.
UNTIL_KERAS_2_4: Final = (
    *("layers.advanced_activations", "layers.convolutional_recurrent", "layers.cudnn_recurrent"),
    *("layers.embeddings", "layers.local", "layers.merge", "layers.recurrent", "layers.wrappers"),
    *("backend.tensorflow_backend", "engine.network", "engine.topology"),
)
UNTIL_KERAS_2_10: Final = (
    *("layers.convolutional", "layers.core", "layers.normalization", "layers.pooling", "engine"),
    *("utils.data_utils", "utils.generic_utils", "utils.layer_utils", "utils.np_utils", "utils.vis_utils"),
    *("layers.CuDNNGRU", "layers.CuDNNLSTM"),
)
_UNTIL_KERAS_2_3: Final = ("utils.multi_gpu_model", "utils.multi_gpu_utils", "utils.training_utils")
_EARLY_KERAS = [
    (mark, rf"(?:from|import) +(?:{_uses_of(paths)})")
    for mark, paths in (
        (Mark.NEEDS_KERAS_2_3, _UNTIL_KERAS_2_3),
        (Mark.NEEDS_KERAS_2_4, UNTIL_KERAS_2_4),
        (Mark.NEEDS_KERAS_2_10, UNTIL_KERAS_2_10),
    )
]
_KERAS_3 = rf"{_uses_of(ONLY_IN_KERAS_3)}|(?:import|from) +keras_hub\b"
_TF_KERAS = re.compile(r"(?:from +|import +(?:[\w. ]++, *)*)tf_keras\b")


def keras_marks(text: str, code: str, guards: VersionGuards) -> int:
    """`code` is the text without its strings and comments."""
    if "TF_USE_LEGACY_KERAS" in text or ("tf_keras" in code and _TF_KERAS.search(code)):
        return Mark.ASKS_FOR_TF_KERAS
    if "keras" not in code and "tensorflow_addons" not in code:
        return 0
    if guards.leave_open(re.compile(_KERAS_3)):
        return Mark.NEEDS_KERAS_3
    if "from keras" in code or "import keras." in code:
        for mark, use in _EARLY_KERAS:
            if guards.leave_open(re.compile(use)):
                return mark | Mark.NEEDS_KERAS_2
    return Mark.NEEDS_KERAS_2 if guards.leave_open(re.compile(_KERAS_2)) else 0

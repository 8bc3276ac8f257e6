"""The ready-made networks of `keras.applications`. One convolution stands for all of their layers."""

from __future__ import annotations

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.symbolic import is_symbolic
from placelint.source import HOLE
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api, runtime

_NETWORKS = (
    *("InceptionResNetV2", "InceptionV3", "NASNetLarge", "NASNetMobile", "VGG16", "VGG19", "Xception"),
    *(f"ConvNeXt{size}" for size in ("Tiny", "Small", "Base", "Large", "XLarge")),
    *(f"DenseNet{depth}" for depth in (121, 169, 201)),
    *(f"EfficientNetB{size}" for size in range(8)),
    *(f"EfficientNetV2{size}" for size in ("B0", "B1", "B2", "B3", "S", "M", "L")),
    *(f"MobileNet{version}" for version in ("", "V2", "V3Small", "V3Large")),
    *(f"ResNet{depth}{version}" for depth in (50, 101, 152) for version in ("", "V2")),
)


def _application(package: str) -> Value:
    def build(input_tensor: Value = None) -> Value:
        keras = "compat.v1.keras" if runtime().is_v1 else package
        inputs = input_tensor
        if not is_symbolic(inputs):
            inputs = api(f"{keras}.Input")(shape=(None, None, 3), tensor=input_tensor)
        body = api(f"{keras}.layers.Conv2D")(1, 1, use_bias=False, name=HOLE)
        body.has_unseen_weights_ = True
        return api(f"{keras}.Model")(inputs, body(inputs), name=HOLE)

    return build


for _path, _package in {"keras": "keras", "tensorflow.keras": "keras", "tf_keras": "tf_keras"}.items():
    models(*(f"{_path}.applications.{name}" for name in _NETWORKS))(_application(_package))

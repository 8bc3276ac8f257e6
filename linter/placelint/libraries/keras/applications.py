"""The ready-made networks of `keras.applications`.

A constructor makes all of its network's weights at once, under the scopes that are open, so they are all
placed alike. Each network is therefore modelled as one convolution that is marked as having more weights.
"""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.generations import Generation
from placelint.libraries.keras.keras_object import in_each_keras
from placelint.libraries.keras.symbolic import is_symbolic
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import api

_NETWORKS = (
    *("InceptionResNetV2", "InceptionV3", "NASNetLarge", "NASNetMobile", "VGG16", "VGG19", "Xception"),
    *(f"ConvNeXt{size}" for size in ("Tiny", "Small", "Base", "Large", "XLarge")),
    *(f"DenseNet{depth}" for depth in (121, 169, 201)),
    *(f"EfficientNetB{size}" for size in range(8)),
    *(f"EfficientNetV2{size}" for size in ("B0", "B1", "B2", "B3", "S", "M", "L")),
    *(f"MobileNet{version}" for version in ("", "V2", "V3Small", "V3Large")),
    *(f"ResNet{depth}{version}" for depth in (50, 101, 152) for version in ("", "V2")),
)


def _application(generation: Callable[[], Generation]) -> Callable[..., Value]:
    def build(input_tensor: Value = None) -> Value:
        keras = generation().package
        inputs = input_tensor
        if not is_symbolic(inputs):
            inputs = api(f"{keras}.Input")(shape=(None, None, 3), tensor=input_tensor)
        body = api(f"{keras}.layers.Conv2D")(1, 1, use_bias=False, name=HOLE)
        body.has_unseen_weights_ = True
        return api(f"{keras}.Model")(inputs, body(inputs), name=HOLE)

    return build


for _name in _NETWORKS:
    in_each_keras(f"applications.{_name}", _application)

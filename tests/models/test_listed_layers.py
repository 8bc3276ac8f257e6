"""A branching model lists its layers as unknowns. They stay trainable unless something may freeze them."""

import pytest

from tests.support import check

# The optimizer is made outside the strategy, which Keras 3 rejects only if there is something to train.
PROGRAM = """import numpy as np, tensorflow as tf, zoo
layers = tf.keras.layers
with tf.distribute.MirroredStrategy().scope():
    x = tf.keras.Input((3,))
    model = tf.keras.Model(x, layers.Add()([layers.Dense(1)(x), layers.Dense(1)(x)]))
{}
model.compile(tf.keras.optimizers.Adam(), "mse")
model.fit(np.ones((4, 3)), np.ones((4, 1)), verbose=0)
"""


def severities(text):
    findings = check(PROGRAM.format(text), "cpu=1,gpu=2", "2.19").findings
    return [each.severity for each in findings if each.rule == "scope-misuse"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for layer in model.layers: print(layer.name)", ["error"]),
        ("for layer in model.layers: layer.note = 1", ["error"]),
        ("for layer in model.layers: layer.trainable = False", []),
        ("for layer in model.layers: setattr(layer, input(), False)", []),
        ("for layer in model.layers: last = layer\nlast.trainable = False", []),
        ("for layer in model.layers: zoo.freeze(layer)", ["warning"]),
    ],
)
def test_what_may_freeze_them(text, expected):
    assert severities(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "for layer in model.layers:\n    if layer.name == 'dense': layer.trainable = False",
        "for layer in model.layers:\n    if layer.name != 'a': print()\n    else: layer.trainable = False",
        "for layer in model.layers:\n    if 'dense' not in layer.name: continue\n    layer.trainable = False",
        "for layer in model.layers:\n    if isinstance(layer, layers.Dense): layer.trainable = False",
        "for layer in model.layers:\n    if not isinstance(layer, layers.Add): layer.trainable = False",
        "for layer in [each for each in model.layers if each.weights]: layer.trainable = False",
        "for layer in model.layers[1:]: layer.trainable = False",
        "for i, layer in enumerate(model.layers):\n    if i > 0: layer.trainable = False",
        "list(map(lambda layer: setattr(layer, 'trainable', False), model.layers))",
    ],
)
def test_no_error_rests_on_a_layer_that_may_be_frozen(text):
    assert "error" not in severities(text)

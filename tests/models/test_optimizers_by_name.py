"""`keras.optimizers.get` and `deserialize`. The verdicts are the referee's."""

import pytest

from tests.support import errors

PROGRAM = """import numpy as np, tensorflow as tf
optimizers = tf.keras.optimizers
with tf.distribute.MirroredStrategy().scope():
    model = tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dense(1)])
    {inside}
{outside}
model.fit(np.ones((4, 3)), np.ones((4, 1)), verbose=0)
"""
RECIPE = "{'class_name': 'adam', 'config': {'learning_rate': 0.1}}"
MAKERS = [
    "optimizers.get('adam')",
    "optimizers.get(optimizers.Adam())",
    f"optimizers.get({RECIPE})",
    f"optimizers.deserialize({RECIPE})",
]


def program(maker, *, is_inside):
    line = f"model.compile({maker}, 'mse')"
    return PROGRAM.format(inside=line if is_inside else "pass", outside="" if is_inside else line)


@pytest.mark.parametrize("is_inside", [True, False])
@pytest.mark.parametrize("maker", MAKERS)
def test_keras_3_ties_the_optimizer_to_the_scope_that_it_is_made_in(maker, is_inside):
    assert errors(program(maker, is_inside=is_inside), "cpu=1,gpu=2", "2.19") == ["scope-misuse"] * (
        not is_inside
    )


@pytest.mark.parametrize("maker", MAKERS[2:])
def test_keras_2_makes_a_legacy_optimizer_from_plain_settings(maker):
    assert errors(program(maker, is_inside=False), "cpu=1,gpu=2", "2.15") == []

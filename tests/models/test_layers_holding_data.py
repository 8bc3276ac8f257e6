"""An unknown attribute of a model may be a layer that turns XLA off, unless it is plainly data."""

import pytest

import support

PROGRAM = """import json, pandas, zoo, numpy as np, tensorflow as tf
class Net(tf.keras.Model):
    def __init__(self, held):
        super().__init__()
        self.held, self.dense = held, tf.keras.layers.Dense(1)
    def call(self, x):
        return self.dense(tf.nn.max_pool_with_argmax(x, 2, 2, "SAME")[0])
net = Net({})
net.compile("sgd", "mse")
net.fit(np.ones((2, 2, 2, 1)), np.ones((2, 1, 1, 1)))
"""


@pytest.mark.parametrize(
    ("held", "severity"),
    [
        ("len(zoo.classes())", "error"),
        ("int(input())", "error"),
        ("pandas.read_csv('a').shape[1]", "error"),
        ("zoo.backbone()", "warning"),
    ],
)
def test_whether_xla_is_certain(held, severity):
    findings = support.check(PROGRAM.format(held), "cpu=1,gpu=1", "2.19").findings
    assert [(each.rule, each.severity) for each in findings] == [("xla-unsupported-op", severity)]

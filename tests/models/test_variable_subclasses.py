"""The user's own subclasses of `tf.Variable`. The verdicts are the referee's."""

import pytest

import support

PROGRAM = """
import tensorflow as tf
from tensorflow.python.ops.resource_variable_ops import ResourceVariable

class Clipped({base}):
    def __init__(self, value):
        super().__init__(initial_value=value, name="clipped")

    def assign(self, value):
        super().assign(tf.minimum(value, 1.0), read_value=False)

with tf.device("{device}"):
    weight = Clipped(0.5)
tf.function(lambda: weight.assign(weight * 2.0), jit_compile=True)()
"""


@pytest.mark.parametrize(("device", "expected"), [("/cpu:0", ["xla-resource-conflict"]), ("/gpu:0", [])])
def test_a_subclass_of_resource_variable_is_placed_like_one(device, expected):
    assert support.errors(PROGRAM.format(base="ResourceVariable", device=device), "cpu=1,gpu=1") == expected


def test_a_subclass_of_the_abstract_class_has_no_handle_and_causes_no_fault():
    report = support.check(PROGRAM.format(base="tf.Variable", device="/cpu:0"), "cpu=1,gpu=1")
    assert not report.findings
    assert not report.incomplete

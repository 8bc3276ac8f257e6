"""Ways of writing that are common in older public programs, and that must not hide what follows them."""

import pytest

from placelint.interpreter.state import limits
from tests.support import errors, trace

STRICT = "import tensorflow as tf\ntf.config.set_soft_device_placement(False)\n"
ON_A_GPU = """
def on_a_gpu():
    with tf.device("/gpu:0"):
        return tf.matmul(tf.ones([2, 2]), tf.ones([2, 2]))
"""


def reaches_the_gpu(code, tensorflow="2.22"):
    return errors(STRICT + ON_A_GPU + code, "cpu=1", tensorflow) == ["missing-device"]


@pytest.mark.parametrize(
    ("timing", "runs"),
    [
        ("timeit(on_a_gpu, number=10)", True),
        ("timeit(len, on_a_gpu, number=0)", True),
        ("repeat(stmt=lambda: on_a_gpu(), repeat=2, number=1)", True),
        ("timeit(on_a_gpu, number=0)", False),
        ("repeat(len, on_a_gpu, repeat=0)", False),
    ],
)
def test_timeit_calls_its_function(timing, runs):
    assert reaches_the_gpu(f"import timeit\ntimeit.{timing}\n") is runs


def test_an_iterator_of_python_2():
    code = """
class Steps:
    def __init__(self):
        self.left = [on_a_gpu]
    def __iter__(self):
        return self
    def next(self):
        if not self.left:
            raise StopIteration
        return self.left.pop()
for step in Steps():
    step()
"""
    assert reaches_the_gpu(code)


@pytest.mark.parametrize("tensorflow", ["2.15", "2.22"])
def test_a_convolution_keeps_a_size_for_each_axis(tensorflow):
    code = """
layer = tf.keras.layers.Conv2D(4, 3, strides=2)
if layer.kernel_size == (3, 3) and layer.strides[1] == 2 and layer.dilation_rate == (1, 1):
    on_a_gpu()
"""
    assert reaches_the_gpu(code, tensorflow)


def test_a_constructor_that_returns_what_its_unseen_base_does():
    code = """
import elsewhere
class Trainer(elsewhere.Base):
    def __init__(self):
        return elsewhere.Base.__init__(self)
    def step(self):
        on_a_gpu()
Trainer().step()
"""
    assert reaches_the_gpu(code)


@pytest.mark.parametrize(("step", "is_cut_short"), [("simulator.step()", True), ("pass", False)])
def test_a_long_loop_that_makes_variables_is_cut_short_only_if_it_drives_unseen_code(
    step, is_cut_short, monkeypatch
):
    monkeypatch.setattr(limits, "ENDLESS_LOOP_GROWTH", 50)
    code = f"import simulator\nfor _ in range(100):\n    tf.Variable(1.0) + 1\n    {step}\n"
    nodes = [node for each in trace(STRICT + code, "cpu=1").executions for node in each.nodes]
    assert (sum(node.op == "AddV2" for node in nodes) < 100) is is_cut_short

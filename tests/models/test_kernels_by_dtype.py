"""Kernels of ops whose dtype comes from `tf.where`, or is unknown. The verdicts are the referee's."""

import pytest

from tests.support import errors, placed

PROGRAM = """import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
mask, x = tf.placeholder(tf.bool, [3]), tf.placeholder(tf.float32, [3])
with tf.device("/gpu:0"):
    result = {}
tf.Session().run(tf.no_op())
"""


@pytest.mark.parametrize("version", ["1.15", "2.22"])
@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("tf.where(mask)", "Where"),
        ("tf.where_v2(mask)", "Where"),
        ("tf.where(mask, x, x)", "Select"),
        ("tf.where_v2(mask, x, x)", "SelectV2"),
    ],
)
def test_where_makes_an_op_for_its_arguments(call, name, version):
    assert placed(PROGRAM.format(call), "cpu=1,gpu=1", version)[name] == "GPU:0"


@pytest.mark.parametrize("value", ["tf.where(mask)", "__import__('loader').batch()"])
def test_an_op_with_no_gpu_kernel_for_any_dtype(value):
    assert errors(PROGRAM.format(f"tf.random_shuffle({value})"), "cpu=1,gpu=1", "1.15") == ["no-kernel"]


def test_an_op_with_gpu_kernels_for_some_dtypes_is_not_blamed_for_an_unknown_one():
    assert errors(PROGRAM.format("tf.sqrt(__import__('loader').batch())"), "cpu=1,gpu=1", "1.15") == []

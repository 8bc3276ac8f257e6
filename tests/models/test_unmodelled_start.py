"""An op that no model covers may start the runtime, so a later setting is not known to be in time."""

import pytest

from support import check

PROGRAM = """
import tensorflow as tf
{}
tf.config.experimental.set_memory_growth(tf.config.list_physical_devices("GPU")[0], True)
tf.ones([2])
"""


@pytest.mark.parametrize(
    ("call", "starts"),
    [
        ("tf.signal.linear_to_mel_weight_matrix(8, 33)", True),
        ("tf.linalg.LinearOperatorDiag([1.0, 2.0])", True),
        ("tf.io.FixedLenFeature([2], tf.float32)", False),
        ("tf.RaggedTensorSpec([None, None], tf.int32)", False),
    ],
)
def test_only_a_possible_start_is_a_blind_spot(call, starts):
    result = check(PROGRAM.format(call), devices="cpu=1,gpu=1", tensorflow="2.22")
    assert not result.findings
    assert any("may start" in each.spot.reason for each in result.suspects) is starts

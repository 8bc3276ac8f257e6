"""TensorFlow sends a ragged tensor to other ops than a dense one, so a dense template says nothing of it."""

import pytest

import placelint
from tests.support import check, errors

PROGRAM = """
import tensorflow as tf

@tf.function(jit_compile=True)
def smallest(values):
    return tf.reduce_min({}, axis=1)

smallest(tf.ones([6]))
"""


@pytest.mark.parametrize(
    ("argument", "lines"),
    [("tf.RaggedTensor.from_row_splits(values, [0, 2, 6])", [6]), ("tf.reshape(values, [2, 3])", [])],
)
def test_ops_that_were_not_recorded_are_a_blind_spot(argument, lines, tmp_path):
    (tmp_path / "main.py").write_text(PROGRAM.format(argument))
    result = placelint.check(tmp_path / "main.py", devices="cpu=1", tensorflow="2.22", cache=False)
    assert [spot.line for spot in result.blind_spots] == lines
    assert all("reduce_min" in spot.reason for spot in result.blind_spots)


@pytest.mark.parametrize(
    ("partition", "expected"),
    [
        ("from_row_lengths(values, [2, 4])", ["xla-unsupported-op"]),
        ("from_uniform_row_length(values, 3)", []),
    ],
)
def test_where_broadcasts_uneven_rows_with_an_op_that_xla_lacks(partition, expected):
    program = f"""
        import tensorflow as tf
        @tf.function(jit_compile=True)
        def magnitude(values):
            rows = tf.RaggedTensor.{partition}
            return tf.where(rows < 0.0, -rows, rows).flat_values
        magnitude(tf.ones([6]))
    """
    assert errors(program, "cpu=1") == expected


SIGNS = """
import tensorflow as tf
edges = tf.ragged.constant([[0], [1, 2]])
def choose(signs):
    return tf.where(tf.equal(signs, 0.0), tf.ones_like(signs), signs)
@tf.function(jit_compile=True)
def update(messages):
    signs = tf.ragged.map_flat_values(lambda x, by: x * by, tf.gather(messages, edges), by=2.0)
    return {}.flat_values
update(tf.ones([3]))
"""


@pytest.mark.parametrize(
    ("choice", "expected"),
    [("choose(signs)", ["xla-unsupported-op"]), ("tf.ragged.map_flat_values(choose, signs)", [])],
)
def test_rows_stay_uneven_through_gather_and_map_flat_values(choice, expected):
    report = check(SIGNS.format(choice), "cpu=1")
    assert [each.rule for each in report.findings if each.severity == "error"] == expected
    assert not report.suspects

"""SavedModels of TensorFlow 1's kind, and CTC loss. The verdicts are the referee's."""

import pytest

from tests.support import errors

EXPORT = """import tensorflow.compat.v1 as tf, tempfile
tf.disable_v2_behavior()
with tf.device("/gpu:0"):
    total = tf.get_variable("kernel", [2]) + 1.0
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
    builder = tf.saved_model.Builder("exported")
    builder.add_meta_graph_and_variables(session, ["serve"], clear_devices={clears})
    builder.save()
serving = tf.Session(graph=tf.Graph(), config=tf.ConfigProto(allow_soft_placement={soft}))
with serving.graph.as_default():
    tf.saved_model.load(serving, ["serve"], "exported")
"""
CTC = """import tensorflow as tf
@tf.function(jit_compile={compiles})
def loss(labels, logits):
    return tf.nn.ctc_loss(labels, logits, tf.constant([2, 2]), tf.constant([5, 5]), blank_index=0)
loss({labels}(tf.ones([2, 2], tf.int32)), tf.random.normal([5, 2, 3]))
"""


@pytest.mark.parametrize("version", ["1.15", "2.22"])
@pytest.mark.parametrize(
    ("clears", "soft", "expected"), [(False, False, ["missing-device"]), (True, False, []), (False, True, [])]
)
def test_a_saved_model_keeps_its_devices(version, clears, soft, expected):
    assert errors(EXPORT.format(clears=clears, soft=soft), "cpu=1", version) == expected


@pytest.mark.parametrize(
    ("labels", "compiles", "expected"),
    [
        ("tf.sparse.from_dense", True, ["xla-unsupported-op"]),
        ("tf.sparse.from_dense", False, []),
        ("", True, []),
    ],
)
def test_xla_has_no_ctc_loss_for_sparse_labels(labels, compiles, expected):
    assert errors(CTC.format(labels=labels, compiles=compiles), "cpu=1") == expected

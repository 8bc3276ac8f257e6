"""Ops that depend on a function's arguments, and sparse, ragged and cuDNN ones, as programs meet them."""

import pytest

from support import errors, trace

GRAPH = (
    "import tensorflow.compat.v1 as tf\nimport tensorflow.compat.v2 as tf2\ntf.disable_eager_execution()\n"
)
INPUTS = """
image, flat = tf.placeholder(tf.float32, [1, 8, 8, 3]), tf.placeholder(tf.float32, [6])
ids = tf.placeholder(tf.int64, [6])
sparse = tf.SparseTensor(tf.placeholder(tf.int64, [6, 2]), flat, [8, 8])
ragged = tf.RaggedTensor.from_row_splits(flat, ids)
"""


def certain_nodes(call, version="2.22"):
    program = f"{GRAPH}import os{INPUTS}{call}\ntf.Session().run(tf.no_op())"
    return {node.op: node for node in trace(program, "cpu=1", version).executions[0].nodes if node.is_certain}


@pytest.mark.parametrize("version", ["1.15", "2.22"])
@pytest.mark.parametrize(
    ("call", "op"),
    [
        ("tf2.image.resize(image, [4, 4])", "ResizeBilinear"),
        ("tf2.image.resize(image, [4, 4], tf2.image.ResizeMethod.BICUBIC)", "ResizeBicubic"),
        ("tf2.image.resize(image, [4, 4], antialias=True)", "ScaleAndTranslate"),
        ("tf2.image.resize(image, [4, 4], 'nearest', antialias=True)", "ResizeNearestNeighbor"),
        ("tf.sparse.to_dense(tf.sparse.softmax(sparse))", "SparseSoftmax"),
        ("tf.sparse.sparse_dense_matmul(sparse, image[0, 0])", "SparseTensorDenseMatMul"),
        ("tf2.sparse.reduce_max(sparse, output_is_sparse=True)", "SparseReduceMaxSparse"),
        ("tf.ragged.range(ids)", "RaggedRange"),
        ("tf.gather(ragged * 2.0, ids)", "RaggedGather"),
        ("tf.abs(ragged).to_sparse()", "RaggedTensorToSparse"),
    ],
)
def test_arguments_choose_the_op(call, op, version):
    assert op in certain_nodes(call, version)


def test_an_unknown_method_makes_no_certain_resize():
    made = certain_nodes("tf2.image.resize(image, [4, 4], os.urandom(4).hex())")
    assert not [op for op in made if op.startswith(("Resize", "Scale"))]


@pytest.mark.parametrize(
    ("given", "recorded"), [("'NCHW'", "NCHW"), ("'NHWC'", "NHWC"), ("os.urandom(4).hex()", None)]
)
@pytest.mark.parametrize(
    ("call", "op"),
    [
        ("tf2.nn.conv2d(image, image, 1, 'SAME', data_format={})", "Conv2D"),
        ("tf2.nn.avg_pool2d(image, 2, 2, 'SAME', data_format={})", "AvgPool"),
        ("tf2.nn.bias_add(image, flat, data_format={})", "BiasAdd"),
    ],
)
def test_the_data_format_reaches_the_op(call, op, given, recorded):
    assert certain_nodes(call.format(given))[op].attrs["data_format"] == recorded


def test_a_sparse_result_keeps_its_dtype():
    assert certain_nodes("tf.sparse.to_dense(tf.sparse.reorder(sparse))")["SparseToDense"].dtypes == (
        "float32",
    )


@pytest.mark.parametrize(
    "use", ["ragged[0]", "ragged // 2", "ragged == 1", "[row for row in ragged]", "ragged.merge_dims(0, 1)"]
)
def test_what_is_not_modelled_of_a_ragged_tensor_does_not_stop_the_run(use):
    assert "Sqrt" in certain_nodes(f"{use}\ntf.sqrt(flat)")


@pytest.mark.parametrize(
    ("labels", "expected"), [("tf.sparse_placeholder(tf.int32)", ["no-kernel"]), ("ids", [])]
)
def test_only_sparse_labels_keep_the_second_ctc_loss_on_the_cpu(labels, expected):
    program = f"""{GRAPH}{INPUTS}labels = {labels}
with tf.device("/gpu:0"):
    tf.nn.ctc_loss_v2(labels, image[0], ids, ids, blank_index=0)
tf.Session().run(tf.no_op())"""
    assert errors(program, "cpu=1,gpu=1", "1.15") == expected


@pytest.mark.parametrize(("devices", "expected"), [("cpu=1", ["no-kernel"]), ("cpu=1,gpu=1", [])])
def test_contribs_cudnn_layers_need_a_gpu(devices, expected):
    program = """
        import tensorflow as tf
        outputs, (h, c) = tf.contrib.cudnn_rnn.CudnnLSTM(1, 4)(tf.placeholder(tf.float32, [7, 2, 5]))
        tf.train.AdamOptimizer().minimize(tf.reduce_sum(outputs))
        tf.Session().run(tf.global_variables_initializer())
    """
    assert errors(program, devices, "1.15") == expected


def test_an_estimator_with_a_strategy_builds_its_model():
    program = """
        import tensorflow as tf
        def model(features, mode):
            with tf.device("/gpu0"):
                loss = tf.reduce_sum(features)
            return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=tf.no_op())
        config = tf.estimator.RunConfig(train_distribute=tf.distribute.MirroredStrategy())
        tf.estimator.Estimator(model, config=config).train(lambda: tf.data.Dataset.from_tensors([1.0]))
    """
    assert errors(program, "cpu=1,gpu=2", "1.15") == ["malformed-device"]
    assert errors(program.replace("gpu0", "gpu:0"), "cpu=1,gpu=2", "1.15") == []


@pytest.mark.parametrize(("wrap", "expected"), [("", ["scope-misuse"]), ("tf.function", [])])
def test_eager_code_refuses_a_caching_device_function(wrap, expected):
    program = f"""
        import tensorflow as tf
        made = []
        def make():
            if not made:
                made.append(tf.Variable(1.0, caching_device=lambda op: op.device))
        {wrap}(make)()
    """
    assert errors(program, "cpu=1") == expected

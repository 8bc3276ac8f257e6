"""What the training and input models do where TensorFlow cannot be asked: unknown values, and clusters."""

import pytest

from support import check, errors, placed

ONE_GPU = "cpu=1,gpu=1"
CLUSTER = "ps=2:cpu=1;chief=1:cpu=1"
ESTIMATOR = """
import os
import tensorflow as tf
{environment}
def model_fn(features, labels, mode):
    first, second = tf.get_variable("first", [2]), tf.get_variable("second", [2])
    {statement}
    return tf.estimator.EstimatorSpec(mode, loss=first, train_op=second)
estimator = tf.estimator.Estimator(model_fn)
estimator.train(lambda: tf.data.TFRecordDataset("a").batch(2))
"""
TASKS = '{"cluster": {"ps": ["a", "b"], "chief": ["c"]}, "task": {"type": "chief"}}'
TF_CONFIG = f'os.environ["TF_CONFIG"] = {TASKS!r}'
JOINED = "tf.raw_ops.ApplyMomentum(var=first, accum=second, lr=1.0, grad=first, momentum=1.0)"


def estimator(environment="", statement="pass"):
    return ESTIMATOR.format(environment=environment, statement=statement)


def test_an_estimator_spreads_variables_over_the_cluster_in_tf_config():
    devices = placed(estimator(TF_CONFIG), CLUSTER, "1.15")
    assert devices["global_step"] == devices["second"] != devices["first"]
    assert errors(estimator(TF_CONFIG, JOINED), CLUSTER, "1.15") == ["resource-edge-conflict"]


@pytest.mark.parametrize("environment", ["", 'os.environ["TF_CONFIG"] = "["'])
def test_an_estimator_on_an_undescribed_cluster_has_unknown_tasks(environment):
    assert placed(estimator(environment), CLUSTER, "1.15")["first"] is None
    assert errors(estimator(environment, JOINED), CLUSTER, "1.15") == []


def test_an_estimator_on_one_machine_cannot_reach_a_job():
    statement = 'with tf.device("/job:ps"): tf.constant(1.0)'
    assert errors(estimator(statement=statement), ONE_GPU, "1.15") == ["missing-device"]


@pytest.mark.parametrize(
    ("path", "clear", "expected"),
    [
        ('"a.meta"', "False", ["missing-device"]),
        ('"a.meta"', "other.clears()", []),
        ('"b.meta"', "False", []),
        ("other.path()", "False", []),
    ],
)
def test_an_import_fails_only_if_it_surely_keeps_the_exported_devices(path, clear, expected):
    program = f"""
        import other, tensorflow as tf
        with tf.Graph().as_default(), tf.device("/job:ps"):
            tf.get_variable("w", [2])
            tf.train.export_meta_graph("a.meta")
        tf.train.import_meta_graph({path}, clear_devices={clear})
        tf.Session().run(tf.global_variables_initializer())
    """
    assert errors(program, ONE_GPU, "1.15") == expected


@pytest.mark.parametrize(("gradient", "expected"), [("sparse", ["no-kernel"]), ("other.clip(sparse)", [])])
def test_a_gradient_keeps_its_kind_through_a_cond(gradient, expected):
    program = f"""
        import other, tensorflow as tf
        with tf.device("/gpu:0"):
            table = tf.get_variable("table", [4, 2])
        sparse = tf.gradients(tf.gather(table, [0]), table)[0]
        chosen = tf.cond(tf.placeholder(tf.bool), lambda: {gradient}, lambda: sparse)
        tf.Session().run(tf.train.MomentumOptimizer(0.1, 0.9).apply_gradients([(chosen, table)]))
    """
    assert errors(program, ONE_GPU, "1.15") == expected


def test_a_branch_that_eager_code_may_skip_is_no_error():
    program = """
        import other, tensorflow as tf
        def far():
            with tf.device("/gpu0"):
                return tf.constant(1.0)
        tf.cond(tf.constant(other.read()) > 0, far, lambda: tf.constant(2.0))
    """
    findings = check(program, ONE_GPU).findings
    assert [(each.rule, each.severity) for each in findings] == [("malformed-device", "warning")]


def test_a_scope_in_a_mapped_function_is_reached():
    program = """
        import other, tensorflow as tf
        def parse(record, label):
            with tf.device("cuda:0"):
                return record
        tf.data.Dataset.from_tensor_slices(other.read()).map(parse)
    """
    assert errors(program) == ["malformed-device"]


@pytest.mark.parametrize(
    "statement",
    [
        "tf.cond(a, lambda: (a, {'k': 1}), b)",
        "tf.while_loop(a, b, c)",
        "x, y = tf.while_loop(lambda i, j: i < c, lambda i, j: a(i), [0, b])",
        "tf.case(a, default=b), tf.switch_case(a, b), tf.map_fn(a, b, dtype=c), tf.scan(a, b, c)",
        "tf.TensorArray(c, 1).write(0, a).concat()",
        "tf.data.make_one_shot_iterator(a).get_next(), tf.data.make_initializable_iterator(b).get_next()",
        "tf.train.Saver(a, sharded=b).save(b, c), tf.train.import_meta_graph(a).restore(b, c)",
        "tf.train.SyncReplicasOptimizer(a, 1).apply_gradients(b, c)",
        "tf.train.MonitoredSession(a, b).run(c), tf.train.Supervisor(a).prepare_or_wait_for_session(c)",
        "tf.FIFOQueue(1, a, names=b).enqueue(c), tf.train.batch(a, 1), tf.train.batch_join(a, 1)",
        "tf.lookup.StaticHashTable(a, b).lookup(c), tf.summary.merge(a), tf.metrics.accuracy(a, b)",
    ],
)
def test_unknown_arguments_make_no_error_and_hide_nothing_after_them(statement):
    program = f"""
        import tensorflow as tf
        from other import a, b, c
        with tf.device("/cpu:0"):
            {statement}
        with tf.device("/gpu0"):
            tf.constant(1.0)
    """
    assert errors(program, ONE_GPU, "1.15") == ["malformed-device"]

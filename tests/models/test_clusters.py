"""TensorFlow 2 clusters. The verdicts on declared clusters are those of `referee --cluster`."""

import pytest

from tests.support import errors, placed

HEAD = "import tensorflow as tf\nresolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()\n"
CLIENT = "client=1:cpu=1;worker=2:cpu=1,gpu=1"
CONNECT = HEAD + "tf.config.experimental_connect_to_cluster(resolver.cluster_spec())\n"
SERVERS = "chief=1:cpu=1,gpu=1;ps=2:cpu=1;worker=1:cpu=1,gpu=1"
COORDINATE = (
    HEAD
    + """strategy = tf.distribute.experimental.ParameterServerStrategy(resolver)
coordinator = tf.distribute.coordinator.ClusterCoordinator(strategy)
with strategy.scope():
    weight = tf.Variable(1.0, name="weight")
"""
)


@pytest.mark.parametrize(
    ("device", "eagerly", "in_function"),
    [
        ("/job:worker/task:1/gpu:0", [], []),
        ("/job:worker/task:0/gpu:3", ["missing-device"], []),
        ("/job:worker/gpu:3", ["missing-device"], []),
        ("/job:worker/task:2/gpu:0", ["missing-device"], ["missing-device"]),
        ("/gpu:3", [], []),
        ("/job:localhost/gpu:3", [], []),
    ],
)
def test_soft_placement_does_not_rescue_an_eager_op_on_another_task(device, eagerly, in_function):
    assert errors(CONNECT + f'with tf.device("{device}"): tf.ones([2]) * 2', CLIENT) == eagerly
    traced = f'@tf.function\ndef f():\n    with tf.device("{device}"): return tf.ones([2]) * 2\nf()'
    assert errors(CONNECT + traced, CLIENT) == in_function


def test_an_undeclared_cluster_has_every_device():
    assert errors(CONNECT + 'with tf.device("/job:worker/task:9/gpu:3"): tf.ones([2]) * 2') == []


@pytest.mark.parametrize(("soft", "expected"), [(True, []), (False, ["no-kernel"])])
def test_kernels_are_checked_on_another_task(soft, expected):
    program = f"""tf.config.set_soft_device_placement({soft})
@tf.function
def f():
    with tf.device("/job:worker/task:1/gpu:0"): return tf.strings.length(tf.strings.as_string(tf.ones([2])))
f()"""
    assert errors(CONNECT + program, CLIENT) == expected


def test_parameter_servers_take_variables_in_turn():
    program = """    second = tf.Variable(1.0, name="second")
    with strategy.extended.colocate_vars_with(second):
        slot = tf.Variable(1.0, name="slot")
    third = tf.Variable(1.0, name="third")"""
    devices = placed(COORDINATE + program, SERVERS)
    assert [devices[name] for name in ("weight", "second", "slot", "third")] == [
        f"/job:ps/task:{task}/CPU:0" for task in (0, 1, 1, 0)
    ]


@pytest.mark.parametrize(("compiled", "expected"), [(False, []), (True, ["xla-resource-conflict"])])
def test_a_compiled_step_cannot_reach_a_parameter_server(compiled, expected):
    program = f"""step = tf.function(lambda: weight * 2, jit_compile={compiled})
coordinator.schedule(tf.function(lambda: strategy.run(step))).fetch()"""
    assert errors(COORDINATE + program, SERVERS) == expected


@pytest.mark.parametrize(
    ("scope", "expected"), [("strategy.scope()", []), ('tf.device("/cpu:0")', ["resource-edge-conflict"])]
)
@pytest.mark.parametrize("devices", ["worker=2:cpu=1,gpu=1", "cpu=1,gpu=1"])
def test_workers_mirror_on_their_own_devices(devices, scope, expected):
    program = f"""strategy = tf.distribute.MultiWorkerMirroredStrategy()
with strategy.scope(): w = tf.Variable(1.0)
with {scope}: a = tf.Variable(1.0)
def update(): tf.raw_ops.ResourceApplyAdagrad(var=w.handle, accum=a.handle, lr=0.1, grad=1.0)
tf.function(lambda: strategy.run(update))()"""
    assert errors(HEAD + program, devices) == expected


def test_replicas_are_counted_over_the_workers_of_tf_config():
    program = """import json, os
os.environ["TF_CONFIG"] = json.dumps({"cluster": {"worker": ["a:1", "b:1", "c:1"]}, "task": {"type": "worker", "index": 1}})
strategy = tf.distribute.MultiWorkerMirroredStrategy()
with strategy.scope(): tf.Variable(1.0, name=f"of_{strategy.num_replicas_in_sync}")"""  # noqa: E501
    assert placed(HEAD + program, "worker=3:cpu=1,gpu=2")["of_6"] == "/job:worker/task:1/GPU:0"


@pytest.mark.parametrize(("job", "expected"), [("chief", ["no-kernel"]), ("worker", [])])
def test_only_a_sessions_own_task_must_have_some_kernel(job, expected):
    program = f"""tf.compat.v1.disable_eager_execution()
server = tf.distribute.Server(resolver.cluster_spec(), "chief", 0)
with tf.device("/job:{job}/task:0"):
    tf.raw_ops.CudnnRNNParamsSize(num_layers=1, num_units=1, input_size=1, T=tf.float32, S=tf.int32)
tf.compat.v1.Session(server.target).run(tf.no_op())"""
    assert errors(HEAD + program, "chief=1:cpu=1;worker=1:cpu=1") == expected


@pytest.mark.parametrize(
    ("host", "device", "expected"),
    [
        ("localhost", "/job:local/task:1/gpu:0", []),
        ("localhost", "/job:local/task:1/gpu:1", ["missing-device"]),
        ("localhost", "/job:local/task:2", ["missing-device"]),
        ("localhost", "/job:ps", ["missing-device"]),
        ("elsewhere", "/job:local/task:1/gpu:1", []),
    ],
)
def test_a_program_that_starts_its_own_cluster_on_one_declared_machine(host, device, expected):
    program = f"""
        import tensorflow as tf
        cluster = tf.train.ClusterSpec({{"local": ["localhost:2222", "{host}:2223"]}})
        server = tf.train.Server(cluster, job_name="local", task_index=0)
        with tf.device("{device}"):
            total = tf.reduce_sum(tf.random_normal([2]))
        tf.Session(server.target).run(total)
    """
    assert errors(program, "cpu=1,gpu=1", "1.15") == expected

"""Which devices a session sees, when it is soft, and what each run places."""

import pytest

from models.core_facts import CLUSTER, eager, graph

FACTS = [
    *graph(
        "soft placement rescues an absent GPU",
        """
        variable("a", "/gpu:5")
        run(allow_soft_placement=True)
        """,
        {"a": "GPU:0"},
    ),
    *graph(
        "soft placement does not rescue a resource edge",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        join(a, b)
        run(allow_soft_placement=True)
        """,
        "resource-edge-conflict",
    ),
    *graph(
        "a session with no target sees no other job",
        """
        variable("a", "/job:ps")
        run(allow_soft_placement=True)
        """,
        "missing-device",
        devices=CLUSTER,
    ),
    *graph(
        "a session with no config follows the global switch",
        """
        tf.config.set_soft_device_placement(True)
        variable("a", "/gpu:5")
        tf.Session().run(tf.no_op())
        """,
        {"a": "GPU:0"},
    ),
    *graph(
        "any config overrides the global switch",
        """
        tf.config.set_soft_device_placement(True)
        variable("a", "/gpu:5")
        run()
        """,
        "missing-device",
    ),
    *eager(
        "a session made in eager code is soft",
        """
        g = tf.Graph()
        with g.as_default():
            variable("a", "/gpu:5")
            nothing = tf.no_op()
        tf.compat.v1.Session(graph=g).run(nothing)
        """,
        {"a": "GPU:0"},
    ),
    *eager(
        "a session made inside its graph is strict",
        """
        g = tf.Graph()
        with g.as_default():
            variable("a", "/gpu:5")
            nothing = tf.no_op()
            tf.compat.v1.Session(graph=g).run(nothing)
        """,
        "missing-device",
    ),
    *graph(
        "a run fixes a variable for later runs",
        """
        a, b = variable("a", ""), variable("b", "/cpu:0")
        s = session(allow_soft_placement=True)
        s.run(tf.no_op())
        join(a, b)
        s.run(tf.no_op())
        """,
        "resource-edge-conflict",
    ),
    *graph(
        "a new variable moves to a placed one when soft",
        """
        a = variable("a", "/gpu:0")
        s = session(allow_soft_placement=True)
        s.run(tf.no_op())
        join(a, variable("b", "/gpu:1"))
        s.run(tf.no_op())
        """,
        {"b": "GPU:0"},
    ),
    *graph(
        "pruning hides an unfetched conflict",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        join(a, b)
        session(graph_options=tf.GraphOptions(place_pruned_graph=True)).run(b.initializer)
        """,
        {"b": "GPU:1"},
    ),
    *graph(
        "pruning fixes devices piecemeal",
        """
        a, b = variable("a", ""), variable("b", "/cpu:0")
        step = join(a, b)
        s = session(graph_options=tf.GraphOptions(place_pruned_graph=True))
        s.run([a.initializer, b.initializer])
        s.run(step)
        """,
        "resource-edge-conflict",
    ),
    *graph(
        "an interactive session prunes",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        join(a, b)
        tf.InteractiveSession().run(b.initializer)
        """,
        {"b": "GPU:1"},
    ),
    *graph(
        "device filters hide other tasks",
        """
        variable("a", "/job:worker/task:0")
        run(target, device_filters=["/job:ps"])
        """,
        "missing-device",
        devices=CLUSTER,
    ),
    *graph(
        "equal devices are chosen by name or by nearness",
        """
        variable("a", "/job:worker")
        run(target)
        """,
        {"a": "/job:worker/task:0/GPU:0"},
        devices=CLUSTER,
        only="1.15",
    ),
    *graph(
        "equal devices are chosen by name or by nearness",
        """
        variable("a", "/job:worker")
        run(target)
        """,
        {"a": "/job:worker/task:1/GPU:0"},
        devices=CLUSTER,
        only="2.22",
    ),
    *graph(
        "CUDA_VISIBLE_DEVICES renumbers cards",
        """
        os.environ["CUDA_VISIBLE_DEVICES"] = "1"
        variable("a", "/gpu:1")
        run()
        """,
        "missing-device",
    ),
    *graph(
        "visible_device_list renumbers cards",
        """
        variable("a", "/gpu:1")
        run(gpu_options=tf.GPUOptions(visible_device_list="1"))
        """,
        "missing-device",
    ),
    *graph(
        "device_count hides cards",
        """
        variable("a", "")
        run(device_count={"GPU": 0})
        """,
        {"a": "CPU:0"},
    ),
    *graph(
        "a loss checks labels of unknown rank on a CPU",
        """
        labels = tf.placeholder(tf.float32)
        with tf.device("/gpu:0"):
            tf.losses.huber_loss(labels, tf.ones([2]))
        run()
        """,
        "no-kernel",
    ),
    *graph(
        "labels that are given a shape need no such check",
        """
        labels = tf.placeholder(tf.float32)
        labels.set_shape([2])
        with tf.device("/gpu:0"):
            tf.losses.huber_loss(labels, tf.ones([2]))
        run()
        """,
        {},
    ),
    *eager(
        "a call that takes a dataset does not draw later calls to the CPU",
        """
        a = variable("a", "/gpu:0")
        tf.function(lambda data: a + 1)(tf.data.Dataset.range(2))
        tf.function(lambda: a + 1, jit_compile=True)()
        """,
        {},
    ),
    *eager(
        "a condition on an item of a range is left to run time",
        """
        @tf.function
        def report(step):
            with tf.device("/gpu:0"):
                if step % 2 == 0:
                    tf.print("step", step)
        for step in tf.range(2, dtype=tf.int64):
            report(step)
        """,
        "no-kernel",
        strict=True,
    ),
]


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_fact(fact):
    fact.verify()

"""What ties an op to a variable, and which kernels that rules out."""

import pytest

from models.core_facts import CLUSTER, eager, graph

FACTS = [
    *graph(
        "the resource's device wins",
        """
        a = variable("a", "/cpu:0")
        with tf.device("/gpu:1"):
            a.assign([2.0], name="use")
        run()
        """,
        {"use": "CPU:0"},
    ),
    *graph(
        "a constant keeps its absent scope",
        """
        a = variable("a", "/cpu:0")
        with tf.device("/gpu:5"):
            a.assign([2.0])
        run()
        """,
        "missing-device",
    ),
    *graph(
        "an unpinned variable follows its partner",
        """
        join(variable("a", ""), variable("b", "/gpu:1"))
        run()
        """,
        {"a": "GPU:1"},
    ),
    *graph(
        "one name must specialise the other",
        """
        join(variable("a", "/job:ps"), variable("b", "/cpu:0"))
        run(target)
        """,
        "resource-edge-conflict",
        devices=CLUSTER,
        only="1.15",
    ),
    *graph(
        "no field may clash",
        """
        join(variable("a", "/job:ps"), variable("b", "/cpu:0"))
        run(target)
        """,
        {"b": "/job:ps/task:0/CPU:0"},
        devices=CLUSTER,
        only="2.22",
    ),
    *graph(
        "absent devices are compared as written",
        """
        join(variable("a", "/gpu:4"), variable("b", "/gpu:5"))
        run(allow_soft_placement=True)
        """,
        "resource-edge-conflict",
    ),
    *eager(
        "eager variables fall back first",
        """
        a, b = variable("a", "/gpu:4"), variable("b", "/gpu:5")
        join(a, b)
        """,
        {"b": "GPU:0"},
    ),
    *graph(
        "IdentityN takes resources from anywhere",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        tf.identity_n([a.handle, b.handle])
        run()
        """,
        {"a": "CPU:0", "b": "GPU:1"},
    ),
    *graph(
        "an int32 variable has no GPU kernel",
        """
        variable("a", "/gpu:0", value=0)
        run()
        """,
        "no-kernel",
    ),
    *graph(
        "an int32 product has no GPU kernel",
        """
        with tf.device("/gpu:0"):
            tf.matmul([[1]], [[2]])
        run()
        """,
        "no-kernel",
    ),
    *graph(
        "a string constant has no GPU kernel",
        """
        with tf.device("/gpu:0"):
            tf.constant("text")
        run()
        """,
        "no-kernel",
    ),
    *graph(
        "py_func has no GPU kernel",
        """
        with tf.device("/gpu:0"):
            tf.py_func(abs, [1.0], tf.float32)
        run()
        """,
        "no-kernel",
    ),
    *graph(
        "py_function has one",
        """
        with tf.device("/gpu:0"):
            tf.py_function(abs, [1.0], tf.float32, name="call")
        run()
        """,
        {"call": "GPU:0"},
    ),
    *graph(
        "XLA_CPU is there",
        """
        variable("a", "/device:XLA_CPU:0")
        run()
        """,
        {"a": "XLA_CPU:0"},
        only="1.15",
    ),
    *graph(
        "XLA_CPU is gone",
        """
        variable("a", "/device:XLA_CPU:0")
        run()
        """,
        "missing-device",
        only="2.22",
    ),
    *graph(
        "asking whether a variable is initialized ties it",
        """
        a = variable("a", "")
        with tf.device("/gpu:1"):
            tf.is_variable_initialized(a)
        run()
        """,
        {"a": "GPU:1"},
    ),
]


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_fact(fact):
    fact.verify()

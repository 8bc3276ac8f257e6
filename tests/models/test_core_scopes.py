"""How device and colocation scopes combine."""

import pytest

from models.core_facts import eager, graph

FACTS = [
    *graph(
        "a pinned anchor replaces inner scopes",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.colocate_with(a), tf.device("/gpu:1"):
            tf.constant(1.0, name="c")
        run()
        """,
        {"c": "CPU:0"},
    ),
    *graph(
        "an unpinned anchor lets inner scopes conflict",
        """
        with tf.colocate_with(tf.constant(1.0)):
            for card in range(2):
                with tf.device(f"/gpu:{card}"):
                    tf.constant(2.0)
        run()
        """,
        "colocation-conflict",
    ),
    *graph(
        "anchors accumulate",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.colocate_with(a), tf.colocate_with(b):
            tf.constant(1.0)
        run()
        """,
        "colocation-conflict",
    ),
    *graph(
        "ignore_existing drops outer anchors",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.colocate_with(a), tf.colocate_with(b, ignore_existing=True):
            tf.constant(1.0, name="c")
        run()
        """,
        {"c": "GPU:1"},
    ),
    *graph(
        "an implicit read escapes colocation",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.colocate_with(a):
            tf.multiply(b, 2.0, name="c")
        run()
        """,
        {"c": "CPU:0"},
    ),
    *graph(
        "an explicit read does not",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.colocate_with(a):
            b.read_value()
        run()
        """,
        "colocation-conflict",
    ),
    *graph(
        "gathering from a ref variable escapes",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1", resource=False)
        with tf.colocate_with(a):
            tf.gather(b, [0], name="c")
        run()
        """,
        {"c": "CPU:0"},
    ),
    *graph(
        "scopes merge field by field",
        """
        with tf.device("/gpu:1"):
            variable("a", "/cpu")
        run()
        """,
        "missing-device",
    ),
    *graph(
        "None clears the stack and an empty name keeps it",
        """
        with tf.device("/gpu:1"):
            variable("a", None), variable("b", "")
        run()
        """,
        {"a": "GPU:0", "b": "GPU:1"},
    ),
    *graph(
        "an outer function overrides an inner string",
        """
        with tf.device(lambda op: "/cpu:0"):
            variable("a", "/gpu:1")
        run()
        """,
        {"a": "CPU:0"},
    ),
    *graph(
        "a function's result is not tidied",
        """
        with tf.device(lambda op: "gpu:0"):
            tf.constant(1.0)
        run()
        """,
        "malformed-device",
    ),
    *graph(
        "a suspended generator leaves its scope open",
        """
        def towers():
            with tf.device("/gpu:1"):
                yield
        for _ in towers():
            tf.constant(1.0, name="inside")
        tf.constant(1.0, name="after")
        run()
        """,
        {"inside": "GPU:1", "after": "GPU:0"},
    ),
    *graph(
        "a reused variable keeps its device",
        """
        for card in (1, 0):
            with tf.device(f"/gpu:{card}"), tf.variable_scope("net", reuse=tf.AUTO_REUSE):
                tf.get_variable("w", [1])
        run()
        """,
        {"net/w": "GPU:1"},
    ),
    *graph(
        "colocation suspends outer scopes for a variable",
        """
        anchor = tf.constant(1.0)
        with tf.device("/gpu:1"), tf.colocate_with(anchor):
            tf.Variable(1.0, name="a")
        run()
        """,
        {"a": "GPU:0"},
    ),
    *graph(
        "unless its graph has been entered",
        """
        anchor = tf.constant(1.0)
        with tf.get_default_graph().as_default(), tf.device("/gpu:1"), tf.colocate_with(anchor):
            tf.Variable(1.0, name="a")
        run()
        """,
        {"a": "GPU:1"},
    ),
    *graph(
        "a variable scope inside the colocation hides them again",
        """
        anchor = tf.constant(1.0)
        with tf.get_default_graph().as_default(), tf.device("/gpu:1"), tf.colocate_with(anchor):
            with tf.variable_scope("net"):
                tf.get_variable("a", [1])
        run()
        """,
        {"net/a": "GPU:0"},
    ),
    *eager(
        "an empty name is the CPU in eager code",
        """
        a = variable("a", "")
        """,
        {"a": "CPU:0"},
    ),
    *eager(
        "eager colocation never conflicts",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.compat.v1.colocate_with(a):
            b.assign([2.0])
        """,
        {"b": "GPU:1"},
        strict=True,
    ),
    *graph(
        "an outer device function passes on a malformed name",
        """
        with tf.device(lambda op: op.device), tf.device(lambda op: "/gpu0"):
            tf.constant(1.0)
        run()
        """,
        "malformed-device",
    ),
]


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_fact(fact):
    fact.verify()

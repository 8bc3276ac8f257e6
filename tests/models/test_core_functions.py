"""Where traced and compiled functions run."""

import pytest

from models.core_facts import EAGER, eager, graph
from support import errors

FACTS = [
    *eager(
        "tracing places nothing",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function
        def f():
            join(a, b)
        f.get_concrete_function()
        """,
        {},
    ),
    *eager(
        "a call places its body",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function
        def f():
            join(a, b)
        f()
        """,
        "resource-edge-conflict",
    ),
    *eager(
        "an untaken branch is placed",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function
        def f(x):
            if x > 0:
                join(a, b)
        f(tf.constant(0))
        """,
        "resource-edge-conflict",
    ),
    *graph(
        "a session looks inside a call that it runs",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function
        def f():
            join(a, b)
            return tf.ones([1])
        step = f()
        s = session()
        s.run([a.initializer, b.initializer])
        s.run(step)
        """,
        "resource-edge-conflict",
    ),
    *graph(
        "a session does not look inside a call that it does not run",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function
        def f():
            join(a, b)
        f()
        run()
        """,
        {"b": "GPU:1"},
    ),
    *eager(
        "a scope around an eager call lets host ops fall back",
        """
        @tf.function
        def f(x):
            return tf.strings.as_string(x)
        with tf.device("/gpu:0"):
            f(tf.ones([1]))
        """,
        {},
        strict=True,
    ),
    *eager(
        "a scope around a nested call does not",
        """
        @tf.function
        def f(x):
            return tf.strings.as_string(x)
        @tf.function
        def outer(x):
            with tf.device("/gpu:0"):
                return f(x)
        outer(tf.ones([1]))
        """,
        "no-kernel",
        strict=True,
    ),
    *eager(
        "an eager op with a resource ignores its scope",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        one = tf.ones([1])
        with tf.device("/gpu:0"):
            a.assign(one)
        """,
        {},
        strict=True,
    ),
    *eager(
        "XLA runs on the first GPU",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function(jit_compile=True)
        def f():
            return b + b
        f()
        """,
        "xla-resource-conflict",
    ),
    *eager(
        "or on its caller's device",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function(jit_compile=True)
        def f():
            return b + b
        with tf.device("/gpu:1"):
            f()
        """,
        {},
    ),
    *eager(
        "XLA ignores inner scopes",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function(jit_compile=True)
        def f():
            with tf.device("/gpu:1"):
                return b + b
        f()
        """,
        "xla-resource-conflict",
    ),
    *eager(
        "an int32 variable is never on the GPU",
        """
        b = variable("b", "/gpu:0", 0)
        @tf.function(jit_compile=True)
        def f():
            return b + b
        f()
        """,
        "xla-resource-conflict",
    ),
    *eager(
        "XLA needs even an unused variable argument",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        tf.function(lambda w: tf.ones([1]), jit_compile=True)(b)
        """,
        "xla-resource-conflict",
    ),
    *eager(
        "a reused trace swaps a variable that it also closes over",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1", [2.0])
        @tf.function
        def f(w):
            join(w, a)
        f(a)
        f(b)
        """,
        {},
    ),
    *eager(
        "a variable of another kind gets its own trace",
        """
        a = variable("a", "/cpu:0")
        with tf.device("/gpu:1"):
            b = tf.Variable([2.0], trainable=False)
        @tf.function
        def f(w):
            join(w, a)
        f(a)
        f(b)
        """,
        "resource-edge-conflict",
    ),
    *eager(
        "a returned resource is pinned to the scope that returns it",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        @tf.function
        def f(w):
            with tf.device("/cpu:0"):
                return tf.identity(w.handle)
        f(b)
        """,
        "resource-edge-conflict",
    ),
    *eager(
        "a tensor that is captured under colocation is tied",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:1")
        with tf.device("/cpu:0"):
            x = tf.ones([1])
        @tf.function
        def f():
            with tf.compat.v1.colocate_with(b):
                return tf.square(x)
        f()
        """,
        "colocation-conflict",
        strict=True,
    ),
    *eager(
        "logical devices split a card",
        """
        card = tf.config.list_physical_devices("GPU")[0]
        tf.config.set_logical_device_configuration(card, [tf.config.LogicalDeviceConfiguration(64)] * 2)
        a = variable("a", "/gpu:2")
        """,
        {"a": "GPU:2"},
    ),
    *eager(
        "hidden cards are renumbered",
        """
        tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[1:], "GPU")
        a = variable("a", "/gpu:1")
        """,
        {"a": "GPU:0"},
    ),
    *eager(
        "colocating with a captured variable does not tie ops to it",
        """
        a = variable("a", "/gpu:0")
        @tf.function
        def describe(x):
            with tf.compat.v1.colocate_with(a):
                return tf.strings.as_string(x)
        describe(tf.ones([1]))
        """,
        {},
    ),
    *eager(
        "colocating with a variable that is passed does",
        """
        @tf.function
        def describe(x, w):
            with tf.compat.v1.colocate_with(w):
                return tf.strings.as_string(x)
        describe(tf.ones([1]), variable("a", "/gpu:0"))
        """,
        "no-kernel",
    ),
    *eager(
        "a variable that is first used under a colocation outranks the ops before it",
        """
        a, b = variable("a", "/gpu:0"), variable("b", "/cpu:0")
        @tf.function
        def describe(x):
            x = tf.function(tf.square)(x)
            with tf.compat.v1.colocate_with(a):
                text = tf.strings.as_string(x)
                b.assign(a.read_value())
            return text
        describe(tf.ones([1]))
        """,
        {},
    ),
    *eager(
        "nor does colocating with a captured tensor, or a parameter with a capital",
        """
        with tf.device("/gpu:0"):
            captured = tf.ones([1]) * 2
        @tf.function
        def describe(X):
            with tf.compat.v1.colocate_with(captured):
                first = tf.strings.as_string(X)
            with tf.compat.v1.colocate_with(X):
                return first, tf.strings.as_string(X)
        describe(captured + 1)
        """,
        {},
    ),
]


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_fact(fact):
    fact.verify()


@pytest.mark.parametrize("devices", ["cpu=1", None])
def test_a_function_that_nothing_calls_adds_no_gpu(devices):
    body = 'a = variable("a", "/cpu:0")\ntf.function(lambda: a + a, jit_compile=True)()\n'
    uncalled = 'def spare():\n    with tf.device("/cpu:0"):\n        return a + a\n'
    assert errors(EAGER + body + uncalled, devices) == []

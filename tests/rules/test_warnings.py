"""The warnings say what will happen, and keep quiet about what is ordinary."""

import pytest

from rules.linting import EAGER, SOFT, Linted

TWO_VARIABLES = """
with tf.device("/cpu:0"):
    a = tf.Variable([1.0], name="a")
with tf.device("/gpu:1"):
    b = tf.Variable([1.0], name="b")
"""
PRODUCTS = """
    with tf.device("/gpu:0"):  # scope
        tf.matmul([[1]], [[2]])  # first
        tf.matmul([[3]], [[4]])  # second
"""
SUMMARIES = """
    with tf.device("/gpu:0"):  # scope
        tf.summary.scalar("one", 1.0)  # first
        tf.summary.scalar("two", 2.0)  # second
"""


@pytest.mark.parametrize(
    "body",
    [
        "with tf.device('/gpu:0'):\n    a.assign_add(b * a)\n",
        "with tf.device('/gpu:0'):\n    tf.nn.embedding_lookup(a, [0])\n",
        "with tf.device('/gpu:0'):\n    tf.train.AdamOptimizer().minimize(a * b)\n",
        "tf.train.AdamOptimizer().minimize(a * b, colocate_gradients_with_ops=True)\n",
        "tf.train.Saver()\n",
        "with tf.colocate_with(a):\n    b * 2.0\n",
        "with tf.device(tf.train.replica_device_setter(1, '/cpu:0', '/gpu:0')):\n    -tf.Variable(1.0)\n",
        "with tf.device('/gpu:0'), tf.device('/cpu:0'):\n    a * 2.0\n",
        "with tf.device('/gpu:0'):\n    print('nothing to place')\n",
    ],
)
def test_ordinary_code_gets_no_warning(body):
    assert Linted(TWO_VARIABLES + body, run=SOFT).findings == ()


@pytest.mark.parametrize(
    "call",
    [
        "tf.summary.histogram('weights', tf.ones([2]))",
        "tf.summary.scalar('loss', 1.0)",
        "tf.decode_raw(tf.placeholder(tf.string), tf.uint8)",
        "tf.image.decode_jpeg(tf.read_file('a.jpg'))",
        "tf.random_shuffle(tf.ones([2]))",
        "tf.py_func(abs, [1.0], tf.float32)",
        "tf.FIFOQueue(4, [tf.float32]).dequeue()",
    ],
)
def test_host_work_in_a_tower_falls_back_quietly(call):
    assert Linted(f"with tf.device('/gpu:0'):\n    {call}\n", run=SOFT).findings == ()


@pytest.mark.parametrize(
    ("body", "run", "rule", "op"),
    [
        (SUMMARIES, "", "needs-soft-placement", "ScalarSummary"),
        (PRODUCTS, SOFT, "soft-placement-move", "MatMul"),
    ],
)
def test_a_scope_gets_one_warning_for_all_its_host_ops(body, run, rule, op):
    linted = Linted(body, run=run)
    finding = linted.only(rule)
    assert f"{op} has no GPU kernel" in finding.message
    assert (linted.line(finding.span), *map(linted.line, finding.related)) == ("first", "scope", "second")


def test_a_moved_variable_names_the_op_that_forces_it():
    linted = Linted(
        """
        with tf.device("/gpu:0"):  # scope
            table = tf.get_variable("table", [10, 4])  # made
        loss = tf.reduce_sum(tf.nn.embedding_lookup(table, [1]))
        tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)  # update
        """,
        run=SOFT,
    )
    finding = linted.only("soft-placement-move")
    assert linted.labels([finding.span, *finding.related]) == [
        ("made", "`table` runs on CPU:0"),
        ("scope", "asks for GPU:0"),
        ("update", "ResourceSparseApplyMomentum forces the move"),
    ]


def test_a_scope_for_an_absent_gpu_is_reported_once():
    linted = Linted(
        "with tf.device('/gpu:2'):  # scope\n    x = tf.ones([2])\n    x + x\n", head=EAGER, run=""
    )
    finding = linted.only("soft-placement-move")
    assert linted.line(finding.span) == "scope"
    assert finding.message == "there is no device GPU:2, so soft placement runs this scope on GPU:0"


def test_an_op_with_no_gpu_kernel_does_not_speak_for_its_scope():
    body = "with tf.device('/gpu:2'):\n    tf.square(tf.cast(tf.matmul([[1]], [[2]]), tf.float32))\n"
    assert Linted(body, run=SOFT).only("soft-placement-move").message.endswith("runs this scope on GPU:0")


def test_with_no_declared_hardware_no_gpu_is_absent():
    assert Linted("with tf.device('/gpu:7'):\n    tf.ones([2])\n", run=SOFT, devices=None).findings == ()


def test_a_dropped_colocation_says_where_the_op_runs():
    finding = Linted(TWO_VARIABLES + "with tf.colocate_with(a):\n    b.assign([2.0])\n", run=SOFT).only(
        "colocation-dropped"
    )
    assert finding.message.endswith("AssignVariableOp runs on GPU:1, not with `a`")


def test_a_queue_overrides_the_scope_of_its_dequeue():
    linted = Linted("""
        with tf.device("/cpu:0"):  # queue
            queue = tf.FIFOQueue(4, [tf.float32], name="batches")
        with tf.device("/gpu:0"):  # tower
            queue.dequeue()  # use
    """)
    finding = linted.only("device-overridden")
    assert finding.message == "QueueDequeueV2 runs on CPU:0, not GPU:0, because it must be with `batches`"
    assert [linted.line(span) for span in (finding.span, *finding.related)] == ["use", "tower", "queue"]


def test_an_outer_function_overrides_an_inner_scope():
    linted = Linted("""
        with tf.device(lambda op: "/cpu:0"):  # outer
            with tf.device("/gpu:0"):  # inner
                tf.ones([2])
    """)
    finding = linted.only("device-overridden")
    assert (linted.line(finding.span), linted.line(finding.related[0])) == ("inner", "outer")


def test_a_scope_with_no_with():
    assert "without `with`" in Linted("tf.device('/gpu:1')\ntf.ones([2])\n").only("ineffective-scope").message


def test_a_scope_around_a_lazy_layers_constructor():
    body = "with tf.device('/gpu:1'):\n    layer = tf.keras.layers.Dense(2)\nlayer(tf.ones([2, 2]))\n"
    assert "constructor" in Linted(body, head=EAGER, run="").only("ineffective-scope").message


def test_a_scope_that_sometimes_makes_ops_is_effective():
    body = """
        x = tf.ones([2])
        for builds in (False, True):
            with tf.device("/gpu:1"):
                tf.Session().run(x + x if builds else x)
    """
    assert Linted(body).findings == ()


@pytest.mark.parametrize(("use_resource", "rules"), [(False, []), (True, ["missed-variable-type"])])
def test_a_list_of_variable_types_need_only_hold_the_one_that_is_made(use_resource, rules):
    body = f"""
        with tf.device(lambda op: "/cpu:0" if op.type == "VariableV2" else "/gpu:0"):
            tf.get_variable("w", [2], use_resource={use_resource})
    """
    assert [finding.rule for finding in Linted(body).findings] == rules

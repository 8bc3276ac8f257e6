"""What the error rules say, and where they point."""

import pytest

from rules.linting import EAGER, SOFT, Linted

CLUSTER = "ps=1:cpu=1;worker=2:cpu=1,gpu=1"
ON_CLUSTER = 'tf.Session("grpc://worker:2222").run(tf.no_op())  # session\n'
TOWERS = """
    with tf.device("/cpu:0"):  # cpu
        weights = tf.Variable([1.0], name="weights")
    for tower in range(2):
        with tf.device("/gpu:%d" % tower):  # gpu
            velocity = tf.Variable([0.0], name="velocity")
        tf.raw_ops.ResourceApplyMomentum(  # update
            var=weights.handle, accum=velocity.handle, lr=0.1, grad=[1.0], momentum=0.9)
"""


def test_an_edge_conflict_shows_both_scopes_once_for_all_towers():
    linted = Linted(TOWERS, run=SOFT)
    finding = linted.only("resource-edge-conflict")
    assert finding.message == "ResourceApplyMomentum needs `weights` and `velocity` on one device"
    assert linted.labels([finding.span, *finding.related]) == [
        ("update", "takes both as resource inputs"),
        ("cpu", "pins `weights` to CPU:0"),
        ("gpu", "pins `velocity` to GPU:0"),
    ]
    assert (
        finding.help
        == "create `velocity` under `with tf.colocate_with(weights):`. Soft placement does not help."
    )
    assert "with tf.device(/cpu:0): <" in finding.notes[0]
    assert "with tf.device(/gpu:0): <" in finding.notes[1]


def test_the_chain_leads_through_an_unpinned_variable():
    linted = Linted("""
        with tf.device("/cpu:0"):
            a = tf.Variable([1.0], name="a")
        b = tf.Variable([1.0], name="b")
        with tf.device("/gpu:0"):
            c = tf.Variable([1.0], name="c")
        tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=1.0, grad=a, momentum=1.0)  # first
        tf.raw_ops.ResourceApplyMomentum(var=b.handle, accum=c.handle, lr=1.0, grad=a, momentum=1.0)  # second
    """)
    chain = linted.labels(linted.only("resource-edge-conflict").chain)
    assert sorted((line, message.split("`")[1]) for line, message in chain) == [
        *(("first", "a"), ("first", "b"), ("second", "b"), ("second", "c")),
    ]


def test_the_label_goes_on_the_scope_that_sets_the_clashing_field():
    linted = Linted(
        """
        with tf.device("/job:ps"):  # ps
            with tf.device("/cpu:0"):
                a = tf.Variable([1.0])
        with tf.device("/job:worker/cpu:0"):  # worker
            b = tf.Variable([1.0])
        tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=1.0, grad=a, momentum=1.0)
        """,
        run=ON_CLUSTER,
        devices=CLUSTER,
    )
    assert linted.labels(linted.only("resource-edge-conflict").related) == [
        ("ps", "pins `a` to /job:ps/CPU:0"),
        ("worker", "pins `b` to /job:worker/CPU:0"),
    ]


def test_a_failure_that_the_program_catches_is_no_finding():
    run = "try:\n    tf.Session().run(tf.no_op())\nexcept tf.errors.InvalidArgumentError:\n    pass\n"
    assert Linted(TOWERS, run=run).findings == ()


def test_a_colocation_conflict_shows_the_colocation_and_the_switch():
    linted = Linted("""
        with tf.device("/gpu:0"):  # first
            a = tf.Variable([1.0], name="a")
        with tf.device("/gpu:1"):  # second
            b = tf.Variable([1.0], name="b")
        with tf.colocate_with(a):  # tie
            b.assign([2.0])  # update
    """)
    finding = linted.only("colocation-conflict")
    assert linted.line(finding.span) == "update"
    assert set(map(linted.line, finding.related)) == {"first", "second", "tie", "session"}
    assert "allow_soft_placement=True" in finding.help


def test_a_sparse_update_is_blamed_and_not_the_initializer():
    linted = Linted("""
        with tf.device("/gpu:0"):  # scope
            table = tf.get_variable("table", [10, 4])
        loss = tf.reduce_sum(tf.nn.embedding_lookup(table, [1]))
        tf.train.RMSPropOptimizer(0.1).minimize(loss)  # update
    """)
    finding = linted.only("no-kernel")
    assert (
        finding.message == "ResourceSparseApplyRMSProp has no GPU kernel, but must be with `table` on GPU:0"
    )
    assert linted.line(finding.span) == "update"
    assert ("scope", "pins `table` to GPU:0") in linted.labels(finding.related)


@pytest.mark.parametrize(
    ("statement", "message", "advice"),
    [
        (
            "step = tf.Variable(0, use_resource=False)",
            "the int32 variable `step` has no GPU kernel",
            "tf.int64",
        ),
        ("tf.matmul([[1]], [[2]])", "MatMul has no GPU kernel for int32", "/cpu:0"),
        ("tf.summary.scalar('loss', 1.0)", "ScalarSummary has no GPU kernel", "/cpu:0"),
    ],
)
def test_a_missing_kernel_names_the_dtype_only_if_that_is_the_cause(statement, message, advice):
    finding = Linted(f"with tf.device('/gpu:0'):\n    {statement}\n").only("no-kernel")
    assert finding.message == f"{message}, but is pinned to GPU:0"
    assert advice in finding.help


@pytest.mark.parametrize(
    ("device", "session", "words"),
    [
        ("/gpu:3", "", "there is no device GPU:3"),
        ("/gpu:0", "config=tf.ConfigProto(device_count={'GPU': 0})", "the program leaves none visible"),
        ("/job:ps", "", "a session with no target"),
        ("/job:chief", "'grpc://w:1'", "the cluster has no job `chief`"),
        ("/job:ps/task:1", "'grpc://w:1'", "the cluster has no /job:ps/task:1"),
        (
            "/job:ps",
            "tf.train.Server({'worker': ['w:1']}, 'worker', 0).target, "
            "config=tf.ConfigProto(device_filters=['/job:worker'])",
            "`device_filters` hide",
        ),
    ],
)
def test_a_missing_device_says_why_it_is_missing(device, session, words):
    body = f"with tf.device('{device}'):  # scope\n    x = tf.ones([2])\n    y = x + x\n"
    linted = Linted(body, run=f"tf.Session({session}).run(y)\n", devices=CLUSTER)
    finding = linted.only("missing-device")
    assert words in finding.message
    assert linted.line(finding.span) == "scope"


@pytest.mark.parametrize(
    ("rule", "wrong", "right"),
    [("malformed-device", "/gpu0", "/gpu:0"), ("missing-device", "/job:wroker/task:1", "/job:worker/task:1")],
)
def test_a_misspelt_literal_has_a_replacement(rule, wrong, right):
    linted = Linted(f"with tf.device('{wrong}'):\n    tf.ones([2])\n", run=ON_CLUSTER, devices=CLUSTER)
    (edit,) = linted.only(rule).replacement
    assert (linted.text(edit), edit.message) == (wrong, right)


def test_a_device_functions_result_is_not_tidied():
    linted = Linted("with tf.device(lambda op: 'gpu:0'):  # scope\n    tf.ones([2])\n")
    finding = linted.only("malformed-device")
    assert linted.labels([finding.span]) == [("scope", "this device function returns it")]
    assert finding.help.startswith('write "/gpu:0"')
    assert finding.replacement == ()


@pytest.mark.parametrize(
    ("scope", "value", "device", "why"),
    [
        ("None", "0", "CPU:0", ", because int32 variables have no GPU kernel"),
        ("'/gpu:1'", "0.0", "GPU:1", ""),
    ],
)
def test_xla_names_the_variable_its_line_and_why_it_is_there(scope, value, device, why):
    linted = Linted(
        f"""
        with tf.device({scope}):
            total = tf.Variable({value})  # made
        @tf.function(jit_compile=True)
        def step():
            total.assign_add({value})
        step()  # call
        """,
        head=EAGER,
        run="",
    )
    finding = linted.only("xla-resource-conflict")
    assert finding.message == f"`step` is compiled for GPU:0, but uses `total` on {device}"
    assert linted.line(finding.span) == "call"
    assert ("made", f"`total` is made here, on {device}{why}") in linted.labels(finding.related)


@pytest.mark.parametrize(
    ("scope", "words"),
    [
        ("tf.device(lambda op: '/cpu:0')", "does not take a device function"),
        ("tf.device(0)", "needs a device name"),
    ],
)
def test_a_scope_with_the_wrong_kind_of_argument(scope, words):
    assert (
        words in Linted(f"with {scope}:\n    tf.ones([2])\n", head=EAGER, run="").only("scope-misuse").message
    )

"""Horovod, mpi4py and launchers' variables: one process for each declared GPU."""

import pytest

from tests.support import check

TWO = "cpu=1,gpu=2"
HEAD = """import os
import tensorflow as tf
import horovod.tensorflow as hvd
from mpi4py import MPI
gpus = tf.config.list_physical_devices("GPU")
"""


def said(text, devices=TWO, **options):
    report = check(HEAD + text, devices, **options)
    assert not report.incomplete
    return [(each.rule, each.severity, each.notes[-1].partition(",")[0]) for each in report.findings]


@pytest.mark.parametrize(
    "rank",
    [
        "hvd.local_rank()",
        "hvd.keras.rank()",
        "MPI.COMM_WORLD.Get_rank()",
        "MPI.COMM_WORLD.Split_type(MPI.COMM_TYPE_SHARED).rank",
        "int(os.environ['SLURM_LOCALID'])",
    ],
)
def test_each_rank_is_judged(rank):
    assert said(f"gpus[{rank}]") == []
    assert said(f"gpus[{rank} + 1]") == [("missing-device", "error", "It arises on rank 1")]
    assert said(f"gpus[{rank} + 1]", None) == []


def test_a_variable_with_a_default_gives_only_a_warning():
    text = "gpus[int(os.environ.get('LOCAL_RANK', 0)) + 1]"
    assert said(text) == [("missing-device", "warning", "It arises on rank 1")]


def test_a_rank_sees_its_own_card_as_the_first():
    text = """tf.config.set_soft_device_placement(False)
tf.config.set_visible_devices(gpus[hvd.local_rank()], "GPU")
with tf.device(f"/gpu:{%s}"):
    tf.ones([2]) * 2
"""
    assert said(text % "0") == []
    assert said(text % "hvd.local_rank()") == [("missing-device", "error", "It arises on rank 1")]


def test_hidden_cards_get_no_process():
    text = "os.environ['CUDA_VISIBLE_DEVICES'] = '1'\ntf.config.list_physical_devices('GPU')[hvd.rank()]"
    assert said(text) == []


def test_keras_is_followed_through_horovod():
    text = """import horovod.tensorflow.keras as hk
hk.init()
model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
model.compile(hk.DistributedOptimizer(tf.keras.optimizers.SGD(0.1 * hk.size())), "mse")
@hk.elastic.run
def train(state):
    callbacks = [hk.callbacks.BroadcastGlobalVariablesCallback(0), hk.elastic.CommitStateCallback(state)]
    state.model.fit(tf.ones([2, 2]), tf.ones([2, 1]), callbacks=callbacks)
train(hk.elastic.KerasState(model, batch=0))
"""
    report = check(HEAD + text, TWO)
    assert (report.findings, report.unknown_calls, report.skipped) == ((), (), ())


@pytest.mark.parametrize(("extra", "rules"), [("", 1), (", sparse_as_dense=True", 0)])
def test_gradients_stay_sparse(extra, rules):
    text = f"""with tf.device("/gpu:0"):
    table = tf.Variable(tf.ones([4, 2]))
    loss = tf.reduce_sum(tf.gather(table, [0]))
    step = hvd.DistributedOptimizer(tf.train.MomentumOptimizer(0.1, 0.9){extra}).minimize(loss)
hooks = [hvd.BroadcastGlobalVariablesHook(0)]
with tf.Session() as session:
    session.run(step)
"""
    findings = check("import tensorflow as tf, horovod.tensorflow as hvd\n" + text, TWO, "1.15").findings
    assert sum(each.severity == "error" for each in findings) == rules

"""A session that places only what a run adds comes to the same verdict as one that places everything."""

import textwrap

import pytest

from placelint.analysis import runs
from placelint.tensorflow.api import session
from support import check

PRELUDE = """
import tensorflow as tf
with tf.device("/gpu:0"):
    pinned = tf.Variable([1.0])
free = tf.Variable([1.0])
s = tf.Session()
s.run(tf.global_variables_initializer())
for step in range(5):
    s.run([free.assign([1.0]), pinned.assign([1.0])])
"""
ENDINGS = {
    "s.run(pinned + free)": [],
    "with tf.device('/gpu:5'): s.run(pinned + 1)": ["missing-device"],
    "with tf.colocate_with(pinned): s.run(tf.as_string(1.0))": ["no-kernel"],
    "with tf.colocate_with(free): s.run(tf.as_string(1.0))": ["no-kernel"],
    """
    with tf.device("/gpu:1"):
        late = tf.Variable([1.0])
    s.run(tf.raw_ops.ApplyMomentum(var=pinned, accum=late, lr=0.1, grad=[1.0], momentum=0.9))
    tf.train.Saver().save(s, "model")
    """: ["resource-edge-conflict"],
    """
    with tf.device("/gpu:5"):
        absent = tf.Variable([1.0])
    s.run(absent.initializer)
    tf.train.Saver().save(s, "model")
    """: ["missing-device"],
}


def findings(ending):
    return check(PRELUDE + textwrap.dedent(ending), "cpu=1,gpu=2", "1.15", as_library=False).findings


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_findings_are_those_of_the_whole_graph(monkeypatch, ending):
    whole = findings(ending)
    monkeypatch.setattr(session, "_FEW_OPS", 0)
    assert findings(ending) == whole
    assert [finding.rule for finding in whole] == ENDINGS[ending]


def test_a_late_run_places_no_more_than_an_early_one(monkeypatch):
    monkeypatch.setattr(session, "_FEW_OPS", 0)
    made, real = [], runs._run
    monkeypatch.setattr(
        runs, "_run", lambda *given, **options: made.append(real(*given, **options)) or made[-1]
    )
    findings("for step in range(40): s.run([free.assign([1.0]), pinned.assign([1.0])])")
    sizes = [len(execution.nodes) for execution in made[0].trace.executions]
    assert (len(sizes), sizes[-1]) == (46, sizes[3])

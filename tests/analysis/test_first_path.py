"""The first path avoids the arms that lead to a `raise`, since each retry runs the program again."""

import pytest

from placelint.analysis import runs
from support import errors

PRELUDE = "import outside\nimport tensorflow as tf\n"
FAULT = """
check(outside.batch())
with tf.device("/gpu:0"):
    text = tf.as_string(1.0)
tf.Session().run(text)
"""
FLAG = """
def check(batch):
    is_valid = True
    if batch.has_gaps():
        is_valid = False
    if not is_valid:
        raise ValueError("gaps")
"""
LAST_WAY_OUT = """
def check(batch):
    if batch.is_whole():
        return True
    reason = batch.reason()
    raise ValueError(reason)
"""
CONDITION_IN_MESSAGE = """
def check(batch):
    problems = []
    if batch.has_gaps():
        problems.append("gaps")
    if problems:
        raise ValueError("training" if batch.is_for_training() else "test")
"""


@pytest.mark.parametrize(("checker", "retries"), [(FLAG, 0), (LAST_WAY_OUT, 0), (CONDITION_IN_MESSAGE, 1)])
def test_a_check_of_data_is_passed_with_few_retries(monkeypatch, checker, retries):
    stops, real = [], runs._run

    def noting(*arguments, **options):
        run = real(*arguments, **options)
        stops.append(run.machine.aborted_by)
        return run

    monkeypatch.setattr(runs, "_run", noting)
    assert len(errors(PRELUDE + checker + FAULT, "cpu=1,gpu=1", "1.15")) == 1
    assert stops.index(None) == retries


def test_a_module_has_the_private_list_of_what_it_tracks():
    checker = """
def check(batch):
    module = tf.Module()
    module.weight = tf.Variable(1.0)
    try:
        return dict(module._unconditional_checkpoint_dependencies)
    except AttributeError:
        raise
"""
    assert len(errors(PRELUDE + checker + FAULT, "cpu=1,gpu=1", "1.15")) == 1

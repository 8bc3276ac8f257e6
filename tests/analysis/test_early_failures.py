"""A program that fails as it sets up is not replayed for the conditions that come later."""

import pytest

import support
from placelint.analysis import runs


@pytest.mark.parametrize(
    ("failure", "rule"),
    [
        ("gpus[1]", "missing-device"),
        ("tf.config.experimental.set_memory_growth(gpus, True)", "device-setup"),
        ("tf.ones([]); tf.config.set_visible_devices([], 'GPU')", "device-setup"),
        ("s = tf.distribute.MirroredStrategy(); s.run(lambda: s.run(lambda: 1))", "replica-context"),
    ],
)
def test_a_later_condition_is_not_flipped(failure, rule, monkeypatch):
    plans, real = [], runs._run

    def recording(entry, assumptions, plan, **options):
        plans.append(plan)
        return real(entry, assumptions, plan, **options)

    monkeypatch.setattr(runs, "_run", recording)
    program = f"""
        import os, tensorflow as tf
        gpus = tf.config.list_physical_devices("GPU")
        {failure}
        if os.path.exists("checkpoint"):
            step = tf.Variable(1.0)
    """
    assert support.errors(program, "cpu=1,gpu=1") == [rule]
    assert not any(plan.flipped for plan in plans)

"""A function that the program leaves to another package is followed, and what it finds is a warning."""

import pytest

from placelint.analysis import runs
from support import check

PRELUDE = """
import functools, framework, joblib, pandas
import tensorflow as tf

tf.config.set_soft_device_placement(False)

def work(card):
    with tf.device(f"/gpu:{card}"):
        return tf.constant([1.0]) * 2

work(0)
"""
HANDED = [
    "def objective(trial):\n    work(CARD)\nframework.create_study().optimize(objective)",
    "framework.agent(function=functools.partial(lambda card, run: work(card), CARD))",
    "class Objective:\n    def __call__(self, trial):\n        self.step()\n"
    "    def step(self):\n        work(CARD)\nframework.minimize(Objective())",
    "app = framework.App()\n@app.route('/')\ndef page():\n    work(LATER)\nLATER = CARD\napp.run()",
    "class Job(framework.Job):\n    def step(self):\n        work(CARD)\nJob().run()",
    "class Model:\n    def fit(self, x):\n        work(CARD)\nframework.cross_validate(Model())",
    "def fold(number):\n    work(CARD)\njoblib.Parallel(2)(joblib.delayed(fold)(n) for n in range(5))",
]


def checked(text):
    return check(PRELUDE + text, devices="cpu=1,gpu=1", tensorflow="2.22")


@pytest.mark.parametrize("text", HANDED)
def test_a_failure_in_it_is_a_warning(text):
    (finding,) = checked(text.replace("CARD", "3")).findings
    assert (finding.rule, finding.severity) == ("missing-device", "warning")
    assert finding.notes[-1].startswith("This happens only")


@pytest.mark.parametrize("text", HANDED)
def test_a_working_one_is_clean(text):
    report = checked(text.replace("CARD", "0"))
    assert not report.findings
    assert all(each.only_if_in_project for each in report.suspects)


def test_a_device_that_the_package_chooses_is_a_blind_spot():
    reasons = [each.spot.reason for each in checked("framework.spawn(work, processes=4)").suspects]
    assert any("only partly known" in reason for reason in reasons)


def test_a_function_that_only_prepares_data_costs_no_run(monkeypatch):
    plans, run = [], runs._run
    monkeypatch.setattr(runs, "_run", lambda *given, **more: plans.append(given[2]) or run(*given, **more))
    checked("pandas.read_csv('a').apply(lambda row: tf.image.resize(row, [2, 2]))")
    assert [plan.callbacks for plan in plans] == [frozenset()]

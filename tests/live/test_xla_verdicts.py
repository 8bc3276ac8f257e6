"""The verdicts that the tests of XLA's edges expect, against real TensorFlow."""

import pytest

from cases.grading import RULES_FOR_KIND
from models.xla_programs import BY_RULE, WORKING
from tools.compare.referee import ask
from tools.compare.writing import Program

pytestmark = pytest.mark.live


def answers(texts):
    """A warm referee has read TF_XLA_FLAGS before the program sets it, so those programs are left out."""
    programs = [Program(name, "2.22", text) for name, text in texts.items() if "TF_XLA_FLAGS" not in text]
    return {program.name: answer for program, answer in zip(programs, ask(programs), strict=True)}


@pytest.mark.parametrize("rule", BY_RULE)
def test_tensorflow_fails_in_the_expected_way(rule):
    found = answers(BY_RULE[rule])
    assert not [
        name for name, answer in found.items() if rule not in RULES_FOR_KIND.get(answer.get("kind"), ())
    ]


def test_tensorflow_runs_the_working_programs():
    assert not [name for name, answer in answers(WORKING).items() if answer["verdict"] != "places"]

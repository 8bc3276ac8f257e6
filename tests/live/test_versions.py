"""The verdicts that differ between versions of TensorFlow 2, against each real one."""

import pytest

from cases.grading import RULES_FOR_KIND
from models.version_programs import DIFFERENCES, VERSIONS
from tools.compare.referee import ask
from tools.compare.writing import Program

pytestmark = pytest.mark.live


@pytest.mark.parametrize("version", VERSIONS)
def test_tensorflow_gives_the_expected_verdicts(version):
    answers = ask([Program(name, version, program.text) for name, program in DIFFERENCES.items()])
    for (name, program), answer in zip(DIFFERENCES.items(), answers, strict=True):
        if rule := program.rules.get(version):
            assert rule in RULES_FOR_KIND.get(answer.get("kind"), ()), (name, answer.get("message"))
        else:
            assert answer["verdict"] == "places", (name, answer.get("message"))

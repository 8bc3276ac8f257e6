"""One fixed program for each way to fix, on real TensorFlow."""

import pytest

from fixes.test_proofs import SAMPLE
from tools.fixes.fixing import failing_cases, fix_case
from tools.fixes.judging import objections

pytestmark = pytest.mark.live


def test_tensorflow_runs_the_fixed_programs(tmp_path):
    fixed = [fix_case(case, tmp_path).case for case in failing_cases() if case.name in SAMPLE]
    assert len(fixed) == len(SAMPLE)
    assert objections(fixed) == {}

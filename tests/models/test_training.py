"""The training, input and control flow models, against what real TensorFlow was recorded to do."""

import pytest

from models.training_programs import modelled_outcome, programs, recorded_outcomes, topics

CASES = [(topic, program) for topic in topics() for program in programs(topic)]


@pytest.mark.parametrize(("topic", "program"), CASES, ids=[program.name for _, program in CASES])
def test_the_verdict_and_the_devices_are_tensorflows(topic, program):
    assert modelled_outcome(program) == recorded_outcomes(topic)[program.name]

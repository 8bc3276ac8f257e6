"""The training, input and control flow models, against the graphs that real TensorFlow builds."""

import pytest

from models.training_programs import modelled_outcome, programs, real_outcomes, recorded_outcomes, topics

pytestmark = pytest.mark.live


@pytest.mark.parametrize("topic", topics())
def test_the_models_and_the_record_agree_with_tensorflow(topic):
    real = real_outcomes(topic)
    assert {program.name: modelled_outcome(program) for program in programs(topic)} == real
    assert recorded_outcomes(topic) == real

"""The models of Keras, `tf.distribute` and the layers, against real TensorFlow."""

import pytest

from models.object_programs import TOPICS, assert_agrees, programs, real_outcomes, recorded_outcomes

pytestmark = pytest.mark.live
STRIDE = 13  # Most of these programs train a model, which takes seconds.


@pytest.mark.parametrize("topic", TOPICS)
def test_the_models_and_the_record_agree_with_tensorflow(topic):
    chosen = list(programs(topic).values())[::STRIDE]
    real, recorded = real_outcomes(chosen), recorded_outcomes(topic)
    assert real == {program.name: recorded[program.name] for program in chosen}
    for program in chosen:
        if real[program.name] is not None:
            assert_agrees(program, real[program.name])

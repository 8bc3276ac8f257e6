"""The verdicts that the tests of Keras's callbacks and settings expect, against real TensorFlow."""

import pytest

from models.keras_programs import FAILING, WORKING
from tools.compare.referee import ask
from tools.compare.writing import Program

pytestmark = pytest.mark.live


@pytest.mark.parametrize(
    ("texts", "verdict"), [(FAILING, "fails"), (WORKING, "places")], ids=["fails", "places"]
)
def test_tensorflow_gives_the_expected_verdict(texts, verdict):
    answers = ask([Program(name, "2.22", text) for name, text in texts.items()])
    assert {name: answer["verdict"] for name, answer in zip(texts, answers, strict=True)} == dict.fromkeys(
        texts, verdict
    )

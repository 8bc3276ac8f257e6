"""A module with many plain functions, which are defined in one step."""

import pytest

from placelint.interpreter.objects.functions import UserFunction
from support import check

FAULTY = """
def build_{}(place="/gpu:1"):
    with tf.device("/gpu:0"):
        weights = tf.Variable([1.0])
    with tf.device({}):
        slot = tf.Variable([1.0])
    return tf.raw_ops.ApplyMomentum(var=weights, accum=slot, lr=0.1, grad=[1.0], momentum=0.9)
"""
HELPERS = "".join(f"def helper_{index}(place='/gpu:{index}'):\n    return place\n" for index in range(20))


def severities(text):
    report = check("import tensorflow as tf\n" + text, None, "1.15", as_program=False)
    return [finding.severity for finding in report.findings]


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        ("helper_0()", []),
        ("helper_1()", ["error"]),
        ("globals()['helper_1']()", ["error"]),
        ("'/gpu:1' if helper_2 is globals()['helper_2'] else '/gpu:0'", ["error"]),
    ],
)
def test_they_behave_as_other_functions_do(device, expected):
    assert severities(HELPERS + FAULTY.format(0, device)) == expected


def test_a_later_binding_wins():
    assert severities(HELPERS + FAULTY.format(0, "helper_1()") + "helper_1 = helper_0\n") == []


def test_checking_each_function_does_not_make_all_the_others(monkeypatch):
    made, make = [], UserFunction.__init__
    monkeypatch.setattr(UserFunction, "__init__", lambda *given: made.append(make(*given)))
    assert severities("".join(FAULTY.format(index, "'/gpu:1'") for index in range(40))) == ["error"] * 40
    assert len(made) <= 4 * 40

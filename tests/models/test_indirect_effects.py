"""Settings that change by unknown means. `programs/objects/indirect.txt` has the known ones."""

import pytest

import support

ON_AN_ABSENT_GPU = """
    import tensorflow as tf
    import other
    from google.protobuf import json_format, text_format
    config = tf.ConfigProto()
    {line}
    with tf.device("/gpu:0"):
        w = tf.Variable(1.0)
    tf.Session(config=config).run(w.initializer)
"""


def errors_after(line):
    return support.errors(ON_AN_ABSENT_GPU.format(line=line), "cpu=1", "1.15")


@pytest.mark.parametrize(
    "line",
    [
        "text_format.Merge(other.text, config)",
        "text_format.Merge(f'{other.name}: true', config)",
        "text_format.Merge(f'allow_soft_placement: {other.value}', config)",
        "text_format.Merge('gpu_options { allow_growth: ', config)",
        "text_format.MergeLines(open('config.pbtxt'), config)",
        "json_format.Parse(other.text, config)",
        "json_format.ParseDict(other.settings, config)",
        "config.ParseFromString(other.data)",
        "config.MergeFrom(other.config)",
        "tf.Session.__init__ = other.wrap(tf.Session.__init__)",
    ],
)
def test_no_error_rests_on_a_config_that_may_have_changed(line):
    assert errors_after(line) == []


@pytest.mark.parametrize(
    "line",
    [
        "text_format.Merge(f'intra_op_parallelism_threads: {other.count}', config)",
        "text_format.Merge(other.text, config.gpu_options.experimental); config.gpu_options.Clear()",
        "text_format.Merge(text_format.MessageToString(tf.ConfigProto()), config)",
        "other.log(config.SerializeToString())",
        "tf.Session.close = lambda self: None",
        "tf.group = other.group",
    ],
)
def test_a_change_to_something_else_hides_no_error(line):
    assert errors_after(line) == ["missing-device"]


def test_a_patch_ends_with_its_run():
    assert errors_after("tf.Session.run = lambda self, fetches: None") == []
    assert errors_after("pass") == ["missing-device"]


def test_a_patch_ends_with_a_run_that_raises():
    assert errors_after("tf.Session.run = lambda self, fetches: None; raise ValueError") == []
    assert errors_after("pass") == ["missing-device"]


def test_a_mock_is_undone_with_its_block():
    line = "from unittest import mock\n    with mock.patch.object(tf.Session, '__init__'): pass"
    assert errors_after(line) == ["missing-device"]

"""Which of a project's settings files are read, and that results follow them."""

import os
from pathlib import Path

import pytest

from placelint.api import Options, Workspace
from support import errors

PROGRAM = """
import json
import tensorflow as tf
tf.config.set_soft_device_placement(False)
with tf.device(json.load(open("conf/run.json"))["device"]):
    tf.ones([2]) * 2
"""
BAD, GOOD = '{"device": "/gpu:2"}', '{"device": "/gpu:0"}'


@pytest.fixture
def project(folder):
    return folder.write({"placelint.toml": "", "train.py": PROGRAM, "conf/run.json": BAD})


def found(target=".", **options):
    return Workspace(Options(devices="cpu=1,gpu=1")).check(target, **options).findings


def test_a_cached_result_follows_the_file_as_it_changes_goes_and_appears(project):
    counts = [len(found())]
    for text in (GOOD, BAD, None, BAD):
        Path("conf/run.json").unlink(missing_ok=True)
        project.write({} if text is None else {"conf/run.json": text})
        counts.append(len(found()))
    assert counts == [1, 0, 1, 0, 1]


def test_naming_the_file_checks_its_program_and_a_note_points_to_it(project):
    (finding,) = found("conf/run.json")
    assert finding.span.path.endswith("train.py")
    assert "`gpu:2` (conf/run.json:1)" in finding.notes[-1]


def test_unsaved_text_counts(project):
    assert found() and not found(buffers={os.path.realpath("conf/run.json"): GOOD})


@pytest.mark.parametrize(
    "files",
    [{".gitignore": "conf/"}, {"conf/.gitignore": "*.json"}, {"conf/run.json": BAD + " " * 300_000}],
    ids=["ignored folder", "ignored file", "too large"],
)
def test_a_file_that_may_not_be_read_is_unknown(project, files):
    assert found()
    project.write(files)
    assert not found()


def test_a_link_out_of_the_root_is_not_followed(project):
    os.replace("conf/run.json", "../outside.json")
    os.symlink("../../outside.json", "conf/run.json")
    assert not found()


@pytest.mark.parametrize(("cards", "expected"), [(1, []), (2, ["missing-device"])])
def test_hparams_take_the_values_that_they_parse(cards, expected):
    program = f"""
        import tensorflow as tf
        hparams = tf.contrib.training.HParams(cards=4, soft=True).parse("cards={cards},soft=false")
        with tf.device("/gpu:%d" % (hparams.cards - 1)):
            total = tf.ones([2]) * 2
        tf.Session(config=tf.ConfigProto(allow_soft_placement=hparams.soft)).run(total)
    """
    assert errors(program, "cpu=1,gpu=1", "1.15") == expected


@pytest.mark.parametrize("read", ["open('x.json')", "yaml.safe_load(text)", "parser.get('run', 'card')"])
def test_reading_what_is_unknown_may_raise(read):
    program = f"""
        import configparser, yaml, tensorflow as tf
        text, parser, device = input(), configparser.ConfigParser(), "auto"
        parser.read("x.ini")
        try:
            {read}
        except Exception:
            device = "/cpu:0"
        with tf.device(device):
            tf.ones([2]) * 2
    """
    assert errors(program, "cpu=1,gpu=1") == []

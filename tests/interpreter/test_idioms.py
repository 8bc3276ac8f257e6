"""A device that hides behind everyday Python is found, and one that may have changed is no error."""

import re
from pathlib import Path

import pytest

from placelint import api
from support import check

PRELUDE = """import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
def build():
    tf.Session().run(tf.random_normal([2]))
"""


def programs(name):
    text = (Path(__file__).parent / "idioms" / name).read_text(encoding="utf-8")
    found = re.findall(r"^## (.+)\n((?:(?!## ).*\n)+)", text, re.M)
    return [pytest.param(program, id=title) for title, program in found]


def findings(folder, program):
    main, *others = re.split(r"^# (\S+\.py)\n", program, flags=re.M)
    files = {
        "pyproject.toml": "",
        "main.py": PRELUDE + main,
        **dict(zip(others[::2], others[1::2], strict=True)),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    result = api.check(folder / "main.py", devices="gpu=1", cache=False)
    return {(finding.severity, finding.rule) for finding in result.findings}


@pytest.mark.parametrize("program", programs("followed.txt"))
def test_the_device_is_worked_out(tmp_path, program):
    assert findings(tmp_path / "clean", program.replace("INDEX", "0")) == set()
    assert findings(tmp_path / "faulty", program.replace("INDEX", "1")) == {("error", "missing-device")}


@pytest.mark.parametrize("program", programs("overridden.txt"))
def test_a_device_that_may_be_another_is_no_error(tmp_path, program):
    assert findings(tmp_path, program) <= {("warning", "missing-device")}


def test_a_loop_that_builds_without_end_is_cut_short_and_reported():
    report = check(PRELUDE + "while True: tf.constant(1)\nwith tf.device('/gpu:1'): build()", "gpu=1")
    assert [finding.rule for finding in report.findings] == ["missing-device"]
    assert ["cut short" in omission.reason for omission in report.incomplete] == [True]

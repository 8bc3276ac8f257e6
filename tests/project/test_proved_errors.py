"""An error that several programs share is replayed for one of them."""

import pytest

from placelint.analysis import runs

MODEL = """\
import outside
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

def train(soft=False):
    width = 2 if outside.is_wide() else 1
    with tf.device("/gpu:0"):
        text = tf.as_string(tf.ones([width]))
    tf.Session(config=tf.ConfigProto(allow_soft_placement=soft)).run(text)
"""
SURE = "import model\nif __name__ == '__main__':\n    model.train()\n"
UNSURE = (
    "import model, outside\nif __name__ == '__main__':\n    model.train(True if outside.a() else False)\n"
)
CHECK = ("check", "--devices", "cpu=1,gpu=1", "--jobs", "1", "--output-format", "json")


@pytest.fixture
def replayed(monkeypatch):
    modules, real = set(), runs._run

    def noting(entry, assumptions, plan, **options):
        if plan.flipped:
            modules.add(entry.job.module)
        return real(entry, assumptions, plan, **options)

    monkeypatch.setattr(runs, "_run", noting)
    return modules


def severities(folder):
    return [each["severity"] for each in folder.run(*CHECK).json["findings"] if each["rule"] == "no-kernel"]


def test_only_the_first_program_is_replayed(folder, replayed):
    folder.write({"model.py": MODEL, "a.py": SURE, "b.py": SURE})
    assert severities(folder) == ["error"]
    assert replayed & {"a", "b"} == {"a"}


def test_a_warning_proves_nothing(folder, replayed):
    folder.write({"model.py": MODEL, "a.py": UNSURE, "b.py": SURE})
    assert severities(folder) == ["error"]
    assert replayed >= {"a", "b"}


def test_a_cached_report_is_judged_again_once_nothing_else_proves_its_error(folder, replayed):
    folder.write({"model.py": MODEL, "a.py": SURE, "b.py": UNSURE})
    assert severities(folder) == severities(folder) == ["error"]
    assert "b" not in replayed
    folder.write({"a.py": SURE.replace("train()", "train(True)")})
    assert severities(folder) == ["warning"]

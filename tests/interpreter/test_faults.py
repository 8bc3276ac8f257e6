"""A model that breaks is told from one that declines, and from the program's own mistakes."""

import pytest

from placelint.interpreter.modelling import Declined, Model, Namespace
from placelint.libraries.outside import Libraries
from support import check


class Widget(Model):
    def __init__(self):
        self.size_ = 1

    def works(self, value):
        return self.size_

    def forwards(self, *arguments, **keywords):
        return self.works(*arguments, **keywords)

    def declines(self):
        raise Declined("not covered")

    def breaks(self):
        return self.works()

    @property
    def mistyped(self):
        return self.szie_

    def __getitem__(self, key):
        return {"good": 1}[key] + len(None)

    def __add__(self, other):
        return [][0]

    def __iter__(self):
        yield 1 / 0

    def __len__(self):
        return int("many")


@pytest.fixture
def incomplete(monkeypatch):
    """Why a program that uses a Widget was not fully checked."""
    monkeypatch.setitem(globals(), "__name__", "placelint.libraries.widgets")
    library, real = Namespace("widgets"), Libraries.module
    library.variables["Widget"] = Widget
    monkeypatch.setattr(
        Libraries,
        "module",
        lambda self, name, shadowed: library if name == "widgets" else real(self, name, shadowed=shadowed),
    )
    header = "import tensorflow as tf\nfrom widgets import Widget\nw = Widget()\n"
    footer = "\nwith tf.device('/cpu:0'):\n    tf.constant(1)\n"
    return lambda code: [(each.line, each.reason) for each in check(header + code + footer).incomplete]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("w.breaks()", "TypeError"),
        ("w.mistyped", "AttributeError"),
        ("w['good']", "TypeError"),
        ("w + 1", "IndexError"),
        ("list(w)", "ZeroDivisionError"),
        ("len(w)", "ValueError"),
        ("try: w + 1\nexcept IndexError: pass", "IndexError"),
    ],
)
def test_a_fault_makes_the_file_incomplete(incomplete, model_faults, code, error):
    ((line, reason),) = incomplete(code)
    assert line == 4
    assert f"{error} in placelint.libraries.widgets.Widget." in reason
    assert model_faults
    model_faults.clear()


@pytest.mark.parametrize(
    "code",
    [
        "w.declines()",
        "w.works()",
        "w.works(1, colour=2)",
        "w.forwards(1, 2)",
        "w.absent",
        "w['absent']",
        "1 + 'a'",
        "int('many')",
        "class Mine(Widget):\n    def __init__(self): pass\nMine().works(1)",
        "class Mine:\n    def __init__(self): pass\nMine(1)",
    ],
)
def test_what_is_no_fault(incomplete, code):
    assert incomplete(code) == []


def test_a_template_takes_a_dtype_object_for_its_constants():
    program = """
        import tensorflow as tf
        with tf.device("/cpu:0"):
            tf.one_hot([1], 3, dtype=tf.float32)
    """
    assert check(program, tensorflow="1.15").incomplete == ()

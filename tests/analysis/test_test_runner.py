"""A test runs with its fixtures and marks. Each program fails as it stands, unless it is set up."""

import textwrap

import pytest

from tests.support import errors

HEAD = """
import os, unittest
from unittest import mock
import pytest
import outside
import tensorflow as tf

def split():
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
"""
BODY = """tf.config.set_soft_device_placement(False)
with tf.device({device}):
    tf.random.normal([2])
"""


def case(top="", member="", decorator="", device="'/cpu:1'", base="tf.test.TestCase", parameters=""):
    test = f"{decorator}\ndef test_it(self{parameters}):\n" + textwrap.indent(
        BODY.format(device=device), "    "
    )
    return f"{HEAD}\nclass T({base}):\n{textwrap.indent(f'{member}{chr(10)}{test}', '    ')}\n{top}\n"


@pytest.mark.parametrize(
    "parts",
    [
        {"top": "def setUpModule(): split()"},
        {"top": "def setup_module(module): split()"},
        {"top": "if __name__ == '__main__':\n    split()\n    tf.test.main()"},
        {"top": "@pytest.fixture(autouse=True)\ndef two():\n    split()\n    yield"},
        {"top": "@pytest.fixture\ndef two(): split()", "parameters": ", two", "base": "object"},
        {"top": "pytestmark = pytest.mark.skipif(not tf.test.is_gpu_available(), reason='')"},
        {"member": "@classmethod\ndef setUpClass(cls): split()"},
        {"member": "def setup_method(self, method): split()", "base": "object"},
        {"member": "def setUp(self): outside.start_cluster()"},
        {"member": "def setUp(self): tf.config.experimental_connect_to_cluster(outside.SPEC)"},
        {"member": "def setUp(self):\n    if not tf.config.list_physical_devices('GPU'): self.skipTest('')"},
        {"member": "def setUp(self):\n    if not tf.config.list_physical_devices('GPU'): pytest.skip('')"},
        {"base": "outside.ClusterTest"},
        {"top": "if not tf.test.is_gpu_available(): pytest.skip('', allow_module_level=True)"},
        {"top": "if not tf.test.is_gpu_available(): raise unittest.SkipTest('')"},
        {"top": "class Real(T, tf.test.TestCase):\n    def setUp(self): split()", "base": "object"},
    ],
)
def test_a_fixture_that_supplies_the_device_or_skips_makes_no_error(parts):
    assert errors(case(**parts), "cpu=1") == []


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"top": "def setUpModule(): print(os.getcwd())"},
        {"top": "@pytest.fixture\ndef unused(): split()"},
        {"member": "def setUp(self):\n    super().setUp()\n    self.at = '/cpu:1'", "device": "self.at"},
        {"member": "@classmethod\ndef setUpClass(cls): cls.at = '/cpu:1'", "device": "self.at"},
        {
            "top": "@pytest.fixture\ndef at(): yield '/cpu:1'",
            "parameters": ", at",
            "device": "at",
            "base": "object",
        },
    ],
)
def test_a_fixture_that_does_not_help_hides_nothing(parts):
    assert errors(case(**parts), "cpu=1") == ["missing-device"]


def test_fixtures_come_from_conftest():
    conftest = "import pytest\n@pytest.fixture\ndef at(): return '/gpu0'"
    program = case(parameters=", at", device="at", base="object")
    assert errors({"main.py": program, "conftest.py": conftest}) == ["malformed-device"]


@pytest.mark.parametrize(
    ("decorator", "fails"),
    [
        ("@unittest.skip('')", False),
        ("@unittest.expectedFailure", False),
        ("@outside.wrap\n@unittest.expectedFailure", False),
        ("@pytest.mark.xfail", False),
        ("@pytest.mark.xfail(raises=ValueError)", False),
        ("@pytest.mark.skip(reason='')", False),
        ("@pytest.mark.xfail(False, reason='')", True),
        ("@pytest.mark.slow", True),
        ("@unittest.skipIf(False, '')", True),
        ("@unittest.skipUnless(tf.test.is_gpu_available(), '')", True),
        ("@mock.patch.dict(os.environ, A='1')", True),
    ],
)
def test_marks_say_whether_a_failure_counts(decorator, fails):
    assert errors(case(decorator=decorator, device="'/gpu0'"), "cpu=1") == ["malformed-device"] * fails


@pytest.mark.parametrize(("expected", "found"), [("ValueError", []), ("KeyError", ["malformed-device"])])
def test_pytest_raises_expects_only_what_it_names(expected, found):
    body = f"with pytest.raises({expected}, match='x'), tf.device('/gpu0'): tf.constant(1)"
    assert errors(f"{HEAD}\ndef test_it():\n    {body}") == found


def test_a_helper_may_be_written_to_fail():
    helper = f"{HEAD}\ndef build():\n    with tf.device('/gpu0'): tf.constant(1)\n"
    assert errors(helper) == ["malformed-device"]
    assert errors(helper + "def test_it(): pytest.raises(ValueError, build)") == []

"""An arm that does work and then exits is passed like a guard, and is also followed."""

import pytest

from support import check

START = """
import os, sys
import tensorflow as tf

def hide_cards():
    tf.config.set_visible_devices([], "GPU")

def main():
    tf.ones([1]) + 1
    if os.path.exists("done"):
"""


def severities(rest):
    return [finding.severity for finding in check(f"{START}{rest}\nmain()", "cpu=1,gpu=1").findings]


@pytest.mark.parametrize(
    "rest",
    [
        "        hide_cards()\n        sys.exit(0)",
        "        hide_cards()\n        raise SystemExit()",
        "        sys.exit(hide_cards())",
        "        pass\n    else:\n        hide_cards()\n        exit()",
        "        return\n    sys.exit(hide_cards())",
        "        return\n    status = hide_cards()\n    raise SystemExit(status)",
    ],
)
def test_a_failure_on_the_way_out_is_a_warning(rest):
    assert severities(rest) == ["warning"]


def test_a_failure_past_such_an_arm_stays_an_error():
    assert severities("        os.remove('done')\n        sys.exit(0)\n    hide_cards()") == ["error"]


def test_an_arm_that_exits_with_a_failure_is_only_a_guard():
    assert severities("        hide_cards()\n        sys.exit(1)") == []


def test_a_guess_is_not_taken_back_once_something_has_failed_on_it():
    rest = "        finish()\ndef finish():\n    hide_cards()\n    sys.exit(0)"
    assert severities(rest) == ["warning"]

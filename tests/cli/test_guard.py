"""tools/guard.py."""

import sys

from cli.harness import CLEAN, CONFLICT
from tools import guard
from tools.measuring import Measurement, measure


def outcome(folder, program):
    run = folder.write({"a.py": program}).run("check", "--verbose", "--output-format", "json")
    return guard.read_outcome(Measurement(*run, wall=1, cpu=2, megabytes=3))


def test_a_new_error_is_shown_and_fails(folder):
    old, new = outcome(folder, CLEAN), outcome(folder, CONFLICT)
    lines = list(guard.changes(old, new))
    assert lines[0] == "Findings: 0 -> 1"
    assert lines[1].startswith("  + a.py:7: error[resource-edge-conflict] ")
    assert list(guard.changes(new, old))[1].startswith("  - a.py:7")
    assert guard.is_worse(old, new)
    assert not guard.is_worse(new, new)


def test_lost_coverage_is_shown_and_fails(folder):
    old, new = outcome(folder, CLEAN), outcome(folder, "import x\n" + CLEAN.replace('"/cpu:0"', "x.y", 1))
    assert "Coverage: scopes 2 -> 2, reached 2 -> 2, resolved 2 -> 1" in guard.changes(old, new)
    assert guard.is_worse(old, new)


def test_a_run_with_no_report_is_a_crash(folder):
    run = measure([sys.executable, "-c", "raise SystemExit('broken')"], folder.path, {})
    assert guard.read_outcome(run).crashes == {"no report, and exit status 1: broken"}

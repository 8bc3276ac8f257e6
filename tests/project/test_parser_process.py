"""A lone analysis leaves its parsing to another process."""

import sys

import pytest

from cli.harness import CONFLICT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the parser is forked")

LAUNCHER = """
    import os, sys
    from placelint.cli import main
    from placelint.project.schedule import analysing
    from placelint.syntax import unit

    def analyse(*arguments):
        outcome = real(*arguments)
        print("parsed here:", "libcst" in sys.modules, file=sys.stderr)
        return outcome

    real, analysing._analyse = analysing._analyse, analyse
    if os.path.exists("../break"):
        unit.lowered_data = lambda request: os._exit(1)
    sys.exit(main())
"""
FILES = {
    "../launcher.py": LAUNCHER,
    "main.py": f"import broken, helper\nhelper.prepare()\n{CONFLICT}",
    "helper.py": "def prepare():\n    return 1\n" + "\n" * 50,
    "broken.py": "def (",
}


def check(folder, *options):
    return folder.spawn(sys.executable, "../launcher.py", "check", "main.py", *options)


@pytest.mark.parametrize("options", [["--no-cache"], []])
def test_the_report_is_the_same_and_the_analysis_needs_no_libcst(folder, options):
    expected = check(folder.write(FILES), "--no-cache", "--jobs=1")
    outcome = check(folder, "--jobs=2", *options)
    assert (expected.err, outcome.err) == ("parsed here: True\n", "parsed here: False\n")
    assert outcome.out == expected.out
    assert "error[" in outcome.out
    assert "broken.py" in outcome.out


def test_two_versions_judge_a_file_side_by_side_with_one_parser(folder):
    expected = check(folder.write(FILES), "--no-cache", "--tensorflow=2.12", "--jobs=1")
    outcome = check(folder, "--no-cache", "--tensorflow=2.12", "--jobs=2")
    assert outcome.err.count("False") == 2
    assert outcome.out == expected.out
    assert "error[" in outcome.out


def test_the_analysis_parses_for_itself_if_the_parser_dies(folder):
    expected = check(folder.write({**FILES, "../break": ""}), "--no-cache", "--jobs=1")
    assert check(folder, "--no-cache", "--jobs=2") == expected

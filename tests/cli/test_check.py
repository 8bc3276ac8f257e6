import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from cli.harness import CLEAN, CONFLICT, HEADER, RUN, on_device
from placelint.cli import streams
from placelint.project.schedule import checking

EXAMPLES = Path(__file__).parents[2] / "examples"
FOUND = [("train.py", 7, "resource-edge-conflict")]
FLAGGED = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--on', default='/cpu:0')\n"
FUNCTION = f"{HEADER}def train(device):\n    with tf.device(device):\n        tf.Variable(1.0)\n    {RUN}"


def test_exit_status(folder):
    folder.write({"bad.py": CONFLICT, "good.py": CLEAN, "warned.py": "x = 1  # placelint: ignore"})
    assert folder.run("check", "good.py", "warned.py").status == 0
    assert folder.run("check", "warned.py", "--error-on-warning").status == 1
    assert folder.run("check").status == 1
    assert folder.run("check", "--exit-zero").status == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["check", "absent.py"], "absent.py: no such file"),
        (["check", "--devices", "gpus=2"], "did you mean 'gpu'"),
        (["check", "--tensorflow", "1.9"], "did you mean `1.15`"),
        (["check", "--select", "no-kernal"], "did you mean `no-kernel`"),
        (["check", "--output-format", "sarf"], "did you mean `sarif`"),
        (["check", "--device", "gpu=1"], "did you mean `--devices`"),
        (["check", "--args", "'open"], "no closing quotation"),
        (["check", "--profile", "ci"], "unknown profile"),
        (["check", "--entry", "train:trian"], "did you mean `train`"),
        (["check", "--entry", "trian:train"], "unknown module"),
        (["check", "--entry", "train:train(open('x'))"], "literals"),
        (["check", "--baseline", "absent.json"], "cannot read"),
        (["check", "--config", "absent.toml"], "cannot read"),
        (["chek"], "did you mean `check`"),
        (["train.py"], "placelint check train.py"),
        (["place"], "FILE"),
        (["place", "."], "one Python file"),
        (["rule", "no-kernal"], "did you mean `no-kernel`"),
    ],
)
def test_a_bad_command_line_exits_with_2(folder, arguments, said):
    outcome = folder.write({"train.py": FUNCTION}).run(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert said in outcome.err


def test_json_follows_the_contract(folder):
    report = folder.write({"train.py": CONFLICT}).report()
    (finding,) = report["findings"]
    assert report["version"] == 1
    assert report["coverage"] == {"scopes": 2, "reached": 2, "resolved": 2, "incomplete": []}
    assert [finding[key] for key in ("severity", "line", "column", "end_line", "end_column")] == [
        "error",
        7,
        1,
        7,
        97,
    ]
    assert finding["message"]
    assert finding["help"]
    assert {(3, 6), (5, 6)} <= {(span["line"], span["column"]) for span in finding["related"]}


def test_the_summary_says_what_was_covered_and_needed(folder):
    lines = folder.write({"train.py": on_device('"/gpu:1"')}).run("check").out.splitlines()
    assert lines == [
        "train.py needs cpu=1,gpu=2 (TensorFlow 2.22).",
        "No findings in 1 file. Of 1 scope, 1 reached and 1 resolved.",
    ]
    folder.write({"train.py": on_device("input()")})
    assert "skipped: train.py:3:" in folder.run("check", "--verbose").out
    assert folder.run("check", "--quiet").out == ""


def test_program_arguments(folder):
    folder.write({"train.py": FLAGGED + on_device("p.parse_args().on")})
    assert not folder.found("--devices", "cpu=1")
    for given in ("--on=/gpu:0", "--on '/gpu:0'"):
        assert [rule for *_, rule in folder.found("--args", given, "--devices", "cpu=1")] == [
            "missing-device"
        ]


def test_entries(folder):
    folder.write({"lib/job.py": FUNCTION})
    assert not folder.found()
    for entry in ("lib.job:train('/gpu0')", "lib/job.py:train(device='/gpu0')"):
        assert folder.found("--entry", entry) == [("lib/job.py", 4, "malformed-device")]
    assert folder.write({"placelint.toml": "entries = [\"lib.job:train('/gpu0')\"]"}).found()


def test_standard_input(folder):
    folder.write({"train.py": CLEAN})
    outcome = folder.run("check", "--stdin-filename", "train.py", stdin=CONFLICT.encode())
    assert "--> train.py:7:1" in outcome.out
    assert '"/gpu:0"' in outcome.out
    assert folder.run("check", "-", stdin=CONFLICT.encode()).status == 1
    assert not folder.found()


@pytest.mark.parametrize(
    "data",
    [
        CONFLICT.replace("\n", "\r\n").encode("utf-8-sig"),
        CONFLICT.replace("\n", "\r").replace("    ", "\t").encode(),
        CONFLICT.replace("\n", "  # é\n").encode(),
        ("# coding: latin-1\n" + CONFLICT.replace("\n", "; é = 1; ", 1)).encode("latin-1"),
        (CONFLICT + "type Pair[T] = tuple[T, T]\nx = " + " + ".join(["1"] * 900)).encode(),
        (CONFLICT + "x = 0\nif x: pass\n" + "elif x: pass\n" * 500).encode(),
    ],
    ids=range(6),
)
def test_ordinary_files_give_the_same_findings(folder, data):
    report = folder.write({"my módels/tr ain.py": data}).report()
    assert [(each["path"], each["line"]) for each in report["findings"]] == [("my módels/tr ain.py", 7)]
    assert not report["coverage"]["incomplete"]


@pytest.mark.parametrize("most_to_validate", [0, 200], ids=["large project", "small project"])
def test_hopeless_files_are_named_and_the_rest_checked(folder, monkeypatch, most_to_validate):
    monkeypatch.setattr(checking, "_MOST_FILES_TO_VALIDATE", most_to_validate)
    hopeless = {
        "old.py": "print 'old'\n",
        "binary.py": b"\x7fELF\0\0",
        "wide.py": CLEAN.encode("utf-16"),
        "undecodable.py": b"x = '\xff'\n",
        "deep.py": CLEAN + "x = " + "(" * 5000 + ")" * 5000,
        "long.py": CLEAN + "x = " + "1+" * 20000 + "1",
        "plain_deep.py": "x = " + "[" * 5000 + "]" * 5000,
        "touching.py": CLEAN + "x = " + "1or " * 20000 + "1",
        "unclosed.py": "x = f(1,\n",
        "merged.py": "<<<<<<< ours\nx = 1\n=======\n>>>>>>> theirs\n",
        "huge.py": "#" * 11 * 2**20,
    }
    folder.write({"train.py": CONFLICT, **hopeless})
    os.symlink("absent", "dangling.py")
    os.symlink("loop.py", "loop.py")
    os.mkfifo("pipe.py")
    gaps = folder.report()["coverage"]["incomplete"]
    assert [gap["path"] for gap in gaps] == sorted([*hopeless, "dangling.py", "loop.py", "pipe.py"])
    assert folder.found() == FOUND
    assert folder.run("check", "old.py").status == 0
    assert "incomplete: old.py:1:" in folder.run("check", "old.py").out
    assert folder.run("check", "old.py", "--error-on-warning").status == 1


@pytest.mark.parametrize(("environment", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(folder, environment, is_coloured):
    assert "\x1b" not in folder.write({"train.py": CONFLICT}).run("check").out
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "placelint", "check"]
    subprocess.run(command, stdout=theirs, env={**os.environ, "TERM": "xterm", **environment}, timeout=120)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        shown = os.read(ours, 4096)
    os.close(ours)
    assert b"resource-edge-conflict" in shown
    assert (b"\x1b[1;31m" in shown) == is_coloured


def test_a_checked_file_is_never_imported_in_place_of_a_library(folder):
    folder.write({"train.py": CLEAN, "libcst.py": "open('ran', 'w')", "argparse.py": "open('ran', 'w')"})
    assert folder.spawn(sys.executable, "-m", "placelint", "check").status == 0
    assert not os.path.exists("ran")


def test_the_examples(folder):
    report = folder.report(str(EXAMPLES))
    assert [(os.path.relpath(each["path"], EXAMPLES), each["rule"]) for each in report["findings"]] == [
        ("keras_mirrored/train.py", "scope-misuse"),
        ("sparse_embedding/train.py", "no-kernel"),
        ("towers/heavy_ball.py", "resource-edge-conflict"),
    ]


def test_the_readme_quotes_real_output(folder, monkeypatch):
    command, *quoted = (EXAMPLES.parent / "README.md").read_text().split("```")[1].splitlines()[1:]
    monkeypatch.chdir(EXAMPLES.parent)
    printed = folder.run(*command.split()[2:]).out.splitlines()
    assert quoted
    assert [line for line in quoted if line not in printed] == []


def test_an_invisible_character_is_named(folder):
    assert "U+00A0" in folder.write({"a.py": "x =\xa01\n"}).run("check").out


def test_files_that_git_ignores_can_be_checked(folder):
    folder.write({"train.py": CONFLICT, ".gitignore": "train.py"})
    assert not folder.found()
    assert folder.found("--no-respect-gitignore") == FOUND


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_run_shows_progress_only_on_a_terminal(monkeypatch, capsys, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(streams, "_SECONDS_BEFORE_PROGRESS", -1)
    with streams.progress_line(is_wanted=True) as progress:
        if progress is not None:
            progress(1, 2)
    assert capsys.readouterr().err == ("\r\x1b[KAnalysed 1 of 2\r\x1b[K" if is_terminal else "")


def test_folders_that_cannot_be_read_are_named_and_the_rest_checked(folder, monkeypatch):
    folder.write({"train.py": CONFLICT, "requirements/base.txt": "tensorflow"})
    shut, scandir = str(folder.path / "requirements"), os.scandir

    def refuse(path):  # Permissions would not stop a test that runs as root.
        if path == shut:
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    monkeypatch.setattr(os, "access", lambda path, mode: path != shut)
    assert folder.found() == FOUND
    assert "incomplete: requirements:1: the folder cannot be read" in folder.run("check").out

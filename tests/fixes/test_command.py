"""`--fix`, `--diff` and what they do to files."""

import os
import stat
import sys

import pytest

from cli.harness import HEADER, RUN
from placelint import Options, UsageError, Workspace
from placelint.project.fixes.applying import write_rewrites

ONE_GPU = "--devices=cpu=1,gpu=1"
LINE = "    steps = tf.Variable(0)  # café\n"
BAD = f'{HEADER}with tf.device("/gpu:0"):\n    w = tf.Variable(1.0)\n{LINE}{RUN}'
GOOD = BAD.replace(LINE, f'    with tf.device("/cpu:0"):\n    {LINE}')


def test_fix_writes_the_file_and_a_second_fix_changes_nothing(folder):
    folder.write({"a.py": BAD})
    first = folder.run("check", ONE_GPU, "--fix")
    assert (first.status, first.err) == (0, "Made 1 fix in 1 file.\n")
    assert (folder.path / "a.py").read_bytes() == GOOD.encode()
    written = (folder.path / "a.py").stat()
    assert folder.run("check", ONE_GPU, "--fix", "--unsafe-fixes", "--exit-non-zero-on-fix").status == 0
    assert (folder.path / "a.py").stat().st_ino == written.st_ino


def test_exit_non_zero_on_fix(folder):
    assert folder.write({"a.py": BAD}).run("check", ONE_GPU, "--fix", "--exit-non-zero-on-fix").status == 1


def test_diff_writes_nothing_and_exits_with_1_only_if_there_is_one(folder):
    folder.write({"a.py": BAD, "b.py": GOOD})
    outcome = folder.run("check", ONE_GPU, "--diff", "-o", "fix.diff")
    assert (outcome.status, outcome.err) == (1, "Would make 1 fix in 1 file.\n")
    lines = (folder.path / "fix.diff").read_text("utf-8").splitlines()
    assert [line for line in lines if line[0] in "+-"] == [
        "--- a.py",
        "+++ a.py",
        "-    steps = tf.Variable(0)  # café",
        '+    with tf.device("/cpu:0"):',
        "+        steps = tf.Variable(0)  # café",
    ]
    assert (folder.path / "a.py").read_bytes() == BAD.encode()
    assert folder.run("check", ONE_GPU, "--diff", "-o", "none.diff", "b.py").status == 0


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: text.replace("    ", "  ").replace('"', "'").encode(),
        lambda text: text.replace("\n", "\r\n", 2).encode(),
    ],
)
def test_the_file_stays_as_it_was_saved(folder, saved):
    folder.write({"a.py": saved(BAD)}).run("check", ONE_GPU, "--fix")
    assert (folder.path / "a.py").read_bytes() == saved(GOOD)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")
def test_permissions_and_links_survive(folder):
    folder.write({"a.py": BAD})
    (folder.path / "a.py").chmod(0o750)
    (folder.path / "link.py").symlink_to("a.py")
    folder.run("check", ONE_GPU, "--fix", "link.py")
    assert (folder.path / "link.py").is_symlink()
    assert (folder.path / "a.py").read_bytes() == GOOD.encode()
    assert stat.S_IMODE((folder.path / "a.py").stat().st_mode) == 0o750
    assert sorted(os.listdir(folder.path)) == ["a.py", "link.py"]


def test_no_file_is_written_if_one_changed_meanwhile(folder):
    folder.write({"a.py": BAD, "b.py": BAD})
    fixed = Workspace(Options(devices="cpu=1,gpu=1")).fix()
    folder.write({"b.py": f"{BAD}print(1)\n"})
    with pytest.raises(UsageError, match=r"b\.py changed"):
        write_rewrites(fixed.rewrites)
    assert (folder.path / "a.py").read_bytes() == BAD.encode()
    assert (folder.path / "b.py").read_bytes().endswith(b"print(1)\n")


def test_standard_input_is_fixed_to_standard_output(folder, capsysbinary, monkeypatch):
    from placelint.cli import arguments, main

    monkeypatch.setattr(arguments, "read_input", BAD.encode)
    assert main(["check", "-j1", ONE_GPU, "--fix", "--stdin-filename", "a.py"]) == 0
    assert capsysbinary.readouterr().out == GOOD.encode()
    assert not os.listdir(folder.path)


def test_one_finding_is_proved_over_unsaved_text(folder):
    workspace, buffers = Workspace(Options(devices="cpu=1,gpu=1")), {"a.py": BAD}
    [finding] = workspace.check("a.py", buffers=buffers).findings
    assert finding.fixes is None
    fix, *_ = workspace.fixes(finding, "a.py", buffers=buffers)
    assert fix.is_safe
    assert [edit[1:] for edit in fix.edits] == [(5, 5, 5, 5, 'with tf.device("/cpu:0"):\n        ')]

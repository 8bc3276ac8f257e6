import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli.harness import CLEAN, CONFLICT, HEADER, on_device
from placelint.messages.suppression import read_ignores
from placelint.source import Source


def commented(program, line, comment):
    lines = program.split("\n")
    lines[line - 1] += f"  {comment}"
    return {"a.py": "\n".join(lines)}


@pytest.mark.parametrize(
    ("line", "comment"),
    [
        (7, "# placelint: ignore[resource-edge-conflict]"),
        (3, "# noqa # placelint:ignore [ resource-edge-conflict, ] because"),
        (5, "# placelint: ignore"),
        (1, "# placelint: ignore-file[resource-edge-conflict]"),
    ],
)
def test_a_comment_hides_a_finding(folder, line, comment):
    assert not folder.write(commented(CONFLICT, line, comment)).found()
    assert "(1 ignored)" in folder.run("check").out


@pytest.mark.parametrize(
    ("line", "comment", "said"),
    [
        (2, "# placelint: ignore[resource-edge-conflict]", "remove the comment"),
        (7, "# placelint: ignore[no-kernel]", "no `no-kernel` finding"),
        (7, "# placelint: ignore[resource-edge]", "did you mean `resource-edge-conflict`"),
        (7, "# placelint: ignore[resource-edge-conflict", "names no rule"),
    ],
)
def test_a_comment_that_hides_nothing_is_reported(folder, line, comment, said):
    found = folder.write(commented(CONFLICT, line, comment)).found()
    assert sorted(rule for *_, rule in found) == ["resource-edge-conflict", "unused-ignore"]
    assert said in folder.run("check").out


def test_what_is_not_an_unused_comment(folder):
    assert len(folder.write(commented(CONFLICT, 7, "; '# placelint: ignore'")).found()) == 1
    assert not folder.write(commented(CLEAN, 7, "# placelint: ignore[no-kernel]")).found(
        "--ignore", "no-kernel"
    )
    assert not folder.write(commented(CLEAN, 7, "# placelint: ignore[no-kernel, unused-ignore]")).found()
    assert not folder.write(commented(CLEAN + "(", 7, "# placelint: ignore")).found()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["# placelint: ignore", "-file", *"[], #\n'\"\\aé", '"""'])).map("".join))
def test_any_text_can_be_read_for_comments(text):
    source = Source("a.py", text)
    for ignore in read_ignores(source):
        assert source.line_text(ignore.span.line)[ignore.span.column - 1 :].startswith("# placelint")


def test_a_baseline_survives_moved_lines_and_lets_new_findings_through(folder, monkeypatch):
    folder.write({"src/a.py": CONFLICT})
    assert folder.run("check", "--write-baseline", "known.json").status == 0
    folder.write({"src/a.py": "\n\n" + CONFLICT.replace(", lr", ",  lr")})
    monkeypatch.chdir("src")
    assert not folder.found("--baseline", "../known.json")
    folder.write({"placelint.toml": 'baseline = "known.json"', "src/b.py": CONFLICT})
    assert folder.found() == [("b.py", 7, "resource-edge-conflict")]
    assert "(1 in the baseline)" in folder.run("check").out
    saved = (folder.path / "known.json").read_text()
    assert len(folder.write({"known.json": saved.replace("/", "\\\\").encode("utf-16")}).found()) == 1


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ({"version": 2}, "version 2"),
        ([], "not a placelint baseline"),
        ({"version": 1, "findings": [{}]}, "entry 1"),
    ],
)
def test_a_bad_baseline_is_neither_used_nor_overwritten(folder, document, said):
    folder.write({"a.py": CONFLICT, "known.json": json.dumps(document)})
    for option in ("--baseline", "--write-baseline"):
        outcome = folder.run("check", option, "known.json")
        assert outcome.status == 2
        assert said in outcome.err


def test_a_baseline_matches_however_accents_are_composed(folder):
    folder.write({"é.py": CONFLICT.replace("0.9)", "0.9)  # é")}).run(
        "check", "--write-baseline", "known.json"
    )
    saved = (folder.path / "known.json").read_text()
    assert saved.count("\\u00e9") == 2
    assert not folder.write({"known.json": saved.replace("\\u00e9", "e\u0301")}).found(
        "--baseline", "known.json"
    )


def test_a_comment_is_not_called_unused_by_a_check_that_left_its_use_out(folder):
    helper = (
        HEADER + "def make(name):\n    with tf.device(name):  # placelint: ignore\n        tf.constant(1)\n"
    )
    library = (
        HEADER
        + "from helper import make\ndef build():\n    with tf.device('/cpu:0'):\n        make('/gpu0')\n"
    )
    folder.write({"helper.py": helper, "library.py": library})
    assert "(1 ignored)" in folder.run("check").out
    assert not folder.found("helper.py")
    assert folder.write({"library.py": ""}).found("helper.py") == [("helper.py", 4, "unused-ignore")]


def test_a_comment_may_be_there_for_another_profile(folder):
    program = on_device('"/gpu:0"').replace("):", "):  # placelint: ignore[missing-device]")
    folder.write({"a.py": program, "placelint.toml": 'profiles = {laptop = "cpu=1", ci = "gpu=1"}'})
    assert folder.found() == folder.found("--profile", "ci") == []

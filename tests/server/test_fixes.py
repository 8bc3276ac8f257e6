"""Each quick fix is applied, and the result checked again."""

import pytest

from cli.harness import CLEAN, CONFLICT, on_device

ON_THIS_LINE = "Ignore missing-device on this line"
ABSENT = on_device('"/gpu:7"')


def fixed(editor, text, title):
    diagnostic = editor.edit("main.py", text)[0]
    (action,) = [each for each in editor.actions("main.py", diagnostic) if each.title.startswith(title)]
    (edit,) = action.edit.changes[editor.uri("main.py")]
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    start, end = (
        sum(map(len, lines[: at.line])) + 2 * at.character for at in (edit.range.start, edit.range.end)
    )
    data = b"".join(lines)
    text = data[:start].decode("utf-16-le") + edit.new_text + data[end:].decode("utf-16-le")
    compile(text, "main.py", "exec")
    return text


@pytest.mark.parametrize("name", ["/gpu0", "cuda:0"])
def test_a_misspelt_device_is_respelt(editor, name):
    text = fixed(editor, on_device(f'"{name}"').replace("with ", 'with open("😀"), '), "Replace with")
    assert 'open("😀"), tf.device("/gpu:0")' in text
    assert not editor.edit("main.py", text)


@pytest.mark.parametrize(
    "text",
    [
        ABSENT,
        ABSENT.replace("\n", "\r\n"),
        ABSENT.replace('7"):', '7"):  # 😀 ends with \\'),
        ABSENT.replace('7"):', '7"):  # placelint: ignore[unused-ignore] for now'),
        ABSENT.replace('7"):', '7"), \\\n        tf.name_scope("x"):'),
        ABSENT.replace('7"):', '7"), open("""\n"""):'),
    ],
    ids=["plain", "crlf", "comment", "another rule", "backslash", "string"],
)
def test_a_finding_can_be_ignored_on_its_line(editor, text):
    text = fixed(editor, text, ON_THIS_LINE)
    assert text.count("placelint:") == 1
    assert not editor.edit("main.py", text)


def test_a_file_wide_comment_goes_below_the_lines_that_must_be_first(editor):
    preamble = "#!/usr/bin/env python\r\n# coding: utf-8\r\n"
    text = fixed(editor, preamble + CONFLICT, "Ignore resource-edge-conflict in this file")
    assert text == f"{preamble}# placelint: ignore-file[resource-edge-conflict]\r\n{CONFLICT}"
    assert not editor.edit("main.py", text)


@pytest.mark.parametrize(
    "text",
    [CLEAN.replace("):\n", "):  # placelint: ignore\n", 1), f"# placelint: ignore-file[no-kernel]\n{CLEAN}"],
)
def test_an_unused_comment_can_be_removed(editor, text):
    assert fixed(editor, text, "Remove the unused comment") == CLEAN

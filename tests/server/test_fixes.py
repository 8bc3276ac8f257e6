"""Each quick fix is applied, and the result checked again."""

import pytest
from lsprotocol import types

from cli.harness import CLEAN, CONFLICT, on_device
from server.notebook_client import applied

ON_THIS_LINE = "Ignore missing-device on this line"
ABSENT = on_device('"/gpu:7"')


def fixed(editor, text, title):
    diagnostic = editor.edit("main.py", text)[0]
    (action,) = [each for each in editor.actions("main.py", diagnostic) if each.title.startswith(title)]
    text = applied(text, action.edit.changes[editor.uri("main.py")])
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


XLA = (
    "import tensorflow as tf\n@tf.function(jit_compile=True)\ndef f(x):\n    return tf.strings.upper(x)\n"
    'f(tf.constant("a"))\n'
)
AUTOMATIC = types.CodeActionTriggerKind.Automatic


def resolved(editor, action):
    return editor.run(lambda: editor.lsp.code_action_resolve_async(action))


@pytest.mark.parametrize("text", [CONFLICT, CONFLICT.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_a_proved_fix_comes_first(editor, text):
    action = editor.actions("main.py", editor.edit("main.py", text)[0])[0]
    assert action.is_preferred
    new = applied(text, action.edit.changes[editor.uri("main.py")])
    assert new.count("\r") == (new.count("\n") if "\r" in text else 0)
    assert "placelint" not in new
    assert not editor.edit("main.py", new)


def test_an_unsafe_fix_is_marked(editor):
    action = editor.actions("main.py", editor.edit("main.py", XLA)[0])[0]
    assert action.title.endswith(" (unsafe)")
    assert not action.is_preferred
    assert not editor.edit("main.py", applied(XLA, action.edit.changes[editor.uri("main.py")]))


def test_moving_the_cursor_proves_nothing(editor):
    (diagnostic,) = editor.edit("main.py", CONFLICT)
    search, *others = editor.actions("main.py", diagnostic, trigger_kind=AUTOMATIC)
    assert (search.title, search.edit) == ("Find a safe fix for resource-edge-conflict", None)
    assert all(each.title.startswith("Ignore") for each in others)
    edits = resolved(editor, search).edit.changes[editor.uri("main.py")]
    assert editor.actions("main.py", diagnostic, trigger_kind=AUTOMATIC)[0].edit is not None
    assert not editor.edit("main.py", applied(CONFLICT, edits))
    assert resolved(editor, search).edit is None
    assert "the text has changed" in editor.told["window/showMessage"].pop().message


def test_a_fix_may_edit_a_file_that_is_not_open(editor):
    layout = 'NOTE, DEVICE = "😀", "/gpu:7"\n'
    (editor.root / "layout.py").write_text(layout)
    (diagnostic,) = editor.edit("main.py", "from layout import DEVICE\n" + on_device("DEVICE"))
    edits = editor.actions("main.py", diagnostic)[0].edit.changes[editor.uri("layout.py")]
    assert applied(layout, edits) == layout.replace("7", "1")


def test_fixing_all_makes_only_the_safe_fixes(editor):
    text = XLA + 'with tf.device("/gpu0"):\n    tf.constant(1)\n'
    diagnostic = editor.edit("main.py", text)[0]
    (action,) = editor.actions("main.py", diagnostic, only=["source.fixAll"])
    assert action.kind == "source.fixAll.placelint"
    assert applied(text, action.edit.changes[editor.uri("main.py")]) == text.replace("/gpu0", "/gpu:0")

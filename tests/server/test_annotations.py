"""Inlay hints and hovers."""

from lsprotocol import types

from cli.harness import CONFLICT

PROGRAM = """\
import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
with tf.device("/cpu:0"):
    w = tf.Variable([[1.0]], name="weights")  # 😀
def square(w):
    return tf.matmul(w, w)
for tower in range(2):
    with tf.device(f"/gpu:{tower}"):
        "😀", tf.nn.relu(square(w))
free = tf.Variable([1.0])
tf.Session().run(w)
"""


def labels(editor, name):
    return {hint.position.line: hint.label for hint in editor.hints(name)}


def hovered(editor, line, character, name="main.py"):
    hover = editor.hover(name, line, character)
    return hover and hover.contents.value


def test_each_line_that_makes_an_op_gets_its_devices(editor):
    editor.send("main.py", PROGRAM)
    assert labels(editor, "main.py") == {3: "CPU:0", 5: "GPU:0-1", 8: "GPU:0-1", 9: "GPU:0"}
    assert editor.hints("main.py")[0].position == types.Position(3, 50)


def test_a_device_that_depends_on_undeclared_hardware_is_marked(editor):
    (editor.root / "placelint.toml").write_text("")
    editor.send("main.py", PROGRAM)
    assert labels(editor, "main.py")[3] == "CPU:0"
    assert labels(editor, "main.py")[9] == "GPU:0?"
    assert "No hardware is declared" in hovered(editor, 9, 0)


def test_a_conflict_shows_on_the_ops_that_it_stops(editor):
    editor.send("main.py", CONFLICT)
    assert {labels(editor, "main.py")[line] for line in (3, 5, 6)} == {"cannot be placed"}
    assert "resource-edge-conflict" in hovered(editor, 6, 3)


def test_a_hover_says_where_and_why(editor):
    editor.send("main.py", PROGRAM)
    text = hovered(editor, 3, 12)
    assert text.startswith("**`weights` (VarHandleOp) is placed on CPU:0**")
    assert "device scope `/cpu:0`" in text
    assert f"({editor.uri('main.py')}#L3)" in text
    assert hovered(editor, 3, 4) == text
    assert "2 on each of GPU:0-1" in hovered(editor, 7, 12)
    assert hovered(editor, 0, 3) is None
    assert hovered(editor, 400, 3) is None


def test_a_name_stands_for_its_variable_unless_it_is_shadowed(editor):
    editor.send("main.py", PROGRAM)
    hover = editor.hover("main.py", 8, 32)
    assert hover.range == types.Range(types.Position(8, 32), types.Position(8, 33))
    assert hover.contents.value.startswith("**`weights`")
    assert hovered(editor, 5, 21).startswith("**`MatMul`")


def test_a_helper_is_shown_as_its_importer_runs_it(editor):
    helper = "import tensorflow.compat.v1 as tf\ndef square(w):\n    return tf.matmul(w, w)\n"
    main = PROGRAM.replace("def square(w):\n    return tf.matmul(w, w)", "from helper import square")
    (editor.root / "main.py").write_text(main)
    editor.send("helper.py", helper)
    assert labels(editor, "helper.py") == {2: "GPU:0-1"}
    assert "As run by" in hovered(editor, 2, 14, "helper.py")
    editor.told.pop(types.WORKSPACE_INLAY_HINT_REFRESH, None)
    editor.send("main.py", main.replace("range(2)", "range(1)"))
    editor.wait_for(lambda: editor.told[types.WORKSPACE_INLAY_HINT_REFRESH])
    assert labels(editor, "helper.py") == {2: "GPU:0"}


def test_a_name_from_the_program_cannot_add_markup(editor):
    editor.send("main.py", PROGRAM.replace('"weights"', '"a` ![x](y) <b>"'))
    text = hovered(editor, 3, 12)
    assert "\\<b\\>" in text
    assert "![x](y)" not in text

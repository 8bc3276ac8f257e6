import pytest
from lsprotocol import types

from cli.harness import CLEAN, CONFLICT, HEADER, RUN, notebook
from server.notebook_client import OpenNotebook

LINES = CONFLICT.splitlines(keepends=True)
FIRST, SECOND = "%matplotlib inline\n" + "".join(LINES[:4]), "!nvidia-smi\n" + "".join(LINES[4:])
TEXT = ("markdown", "with tf.device(\n\nnot code")
RULE = "resource-edge-conflict"


@pytest.fixture
def open_notebook(editor):
    opened = []

    def opening(*cells, name="a.ipynb", **options):
        opened.append(OpenNotebook(editor, name, *cells, **options))
        return opened[-1]

    yield opening
    for each in opened:
        each.close()


def replacing(line, start, end, text):
    return [types.TextEdit(types.Range(types.Position(line, start), types.Position(line, end)), text)]


def test_a_finding_and_its_related_lines_are_in_their_cells(editor, open_notebook):
    (editor.root / "a.ipynb").write_text(notebook(CLEAN))
    book = open_notebook(TEXT, FIRST, "", ("raw", "x = ("), ("shellscript", "%%bash\nls ("), SECOND)
    assert book.found() == [(5, 3, RULE)]
    related = book.diagnostics()[0][1].related_information
    places = {each.message: (each.location.uri, each.location.range.start.line) for each in related}
    assert places["pins `a` to CPU:0"] == (book.cells[1].uri, 3)
    assert places["pins `b` to GPU:0"] == (book.cells[5].uri, 1)
    assert editor.capabilities.notebook_document_sync.notebook_selector


def test_an_edit_to_one_cell_rechecks_the_others(open_notebook):
    book = open_notebook("# \f\u2028\r\n" + FIRST.replace("with ", 'with open("😀"), '), SECOND)
    assert book.found() == [(1, 3, RULE)]
    start = len('with open("..."), tf.device("')
    book.cells[0].text = book.cells[0].text.replace("\f\u2028", "  ")  # The test's own lines are Python's.
    book.edit(book.cells[0].uri, replacing(4, start, start + 1, "g"))
    assert 'tf.device("/gpu:0")' in book.cells[0].text
    assert book.found() == []


def test_cells_can_be_added_moved_and_deleted(editor, open_notebook):
    book = open_notebook(FIRST, SECOND)
    book.splice(1, 0, "x = 1\ny = 2\n", TEXT)
    assert book.found() == [(3, 3, RULE)]
    gone = book.cells[3].uri
    book.splice(3, 1)
    assert book.found() == []
    assert not editor.diagnostics(gone)
    book.splice(1, 0, SECOND)
    assert book.found() == [(1, 3, RULE)]


def test_closing_clears_the_cells(editor):
    book = OpenNotebook(editor, "untitled:Untitled-1.ipynb?jupyter-notebook", FIRST, SECOND)
    assert book.found() == [(1, 3, RULE)]
    book.close()
    editor.wait_for(lambda: not editor.diagnostics(book.cells[1].uri))


def test_hints_and_hovers_are_for_the_cell(editor, open_notebook):
    book = open_notebook(HEADER, TEXT, 'with tf.device("/gpu:1"):\n    a = tf.Variable([1.0])', RUN)
    uri = book.cells[2].uri
    assert [(hint.position.line, hint.label) for hint in editor.hints(uri)] == [(1, "GPU:1")]
    assert not editor.hints(book.cells[0].uri)
    hover = editor.hover(uri, 1, 12)
    assert hover.range.start == types.Position(1, 8)
    assert "a.ipynb:cell 3:1" in hover.contents.value


def test_a_broken_cell_is_noted_where_it_is(open_notebook):
    assert open_notebook(FIRST, "x = 1\nprint 'old'", SECOND).found() == [(1, 1, "incomplete"), (2, 3, RULE)]


def test_an_edit_to_a_module_rechecks_the_notebook(editor, open_notebook):
    (editor.root / "names.py").write_text('DEVICE = "/gpu:1"\n')
    cell = "import names\nwith tf.device(names.DEVICE):\n    a = tf.Variable([1.0])"
    book = open_notebook(HEADER, cell, RUN)
    assert book.found() == []
    editor.edit("names.py", 'DEVICE = "/gpu:7"\n')
    book.diagnostics()
    shown = [*editor.diagnostics("names.py"), *editor.diagnostics(book.cells[1].uri)]
    assert {each.code for each in shown} == {"missing-device"}


@pytest.mark.parametrize(
    "title", ["Ignore missing-device on this line", "Ignore missing-device in this file"]
)
def test_a_finding_can_be_ignored(editor, open_notebook, title):
    book = open_notebook(
        HEADER, "!echo it's '''", '%%time\nwith tf.device("/gpu:7"):\n    a = tf.Variable(1.0)', RUN
    )
    ((cell, diagnostic),) = book.diagnostics()
    (action,) = [each for each in editor.actions(book.cells[cell].uri, diagnostic) if each.title == title]
    for uri, edits in action.edit.changes.items():
        book.edit(uri, edits)
    assert book.cells[2].text.startswith("%%time\n")
    assert book.found() == []


@pytest.mark.parametrize("only", [None, ["notebook.source.fixAll"]])
def test_a_fix_may_move_code_between_cells(editor, open_notebook, only):
    hide = 'tf.config.set_visible_devices([], "GPU")'
    book = open_notebook("import tensorflow as tf\r\nx = tf.constant(1.0)\r\n", TEXT, f"!ls\n{hide}")
    cell, diagnostic = book.diagnostics()[0]
    for uri, edits in editor.actions(book.cells[cell].uri, diagnostic, only=only)[0].edit.changes.items():
        book.edit(uri, edits)
    assert book.cells[0].text == f"import tensorflow as tf\r\n{hide}\r\nx = tf.constant(1.0)\r\n"
    assert book.cells[2].text == "!ls"
    assert book.found() == []

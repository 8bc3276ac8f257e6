"""Diagnostics, as an editor receives them."""

import pytest
from lsprotocol import types

from cli.harness import CLEAN, CONFLICT, HEADER, IMPORTER, RUN, notebook, on_device

JOIN = (
    "import tensorflow.compat.v1 as tf\ndef join(a, b):\n"
    "    tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=0.1, grad=[1.0], momentum=0.9)\n"
)
JOINER = "".join(CONFLICT.splitlines(keepends=True)[:6]) + f"from helper import join\njoin(a, b)\n{RUN}"


def found(diagnostics):
    return [(each.range.start.line, each.code) for each in diagnostics]


def test_an_unsaved_buffer_gets_a_finding_with_its_related_lines(editor):
    (editor.root / "main.py").write_text(CLEAN)
    (diagnostic,) = editor.edit("main.py", CONFLICT)
    assert found([diagnostic]) == [(6, "resource-edge-conflict")]
    assert diagnostic.severity == types.DiagnosticSeverity.Error
    assert "\nhelp: " in diagnostic.message
    related = {each.location.range.start.line: each.message for each in diagnostic.related_information}
    assert (related[2], related[4]) == ("pins `a` to CPU:0", "pins `b` to GPU:0")
    assert not editor.edit("main.py", CLEAN)


@pytest.mark.parametrize("name", ["new.py", "no such folder/ü b%20.py", "script", "untitled:Untitled-1"])
def test_a_buffer_needs_no_file(editor, name):
    assert found(editor.edit(name, CONFLICT)) == [(6, "resource-edge-conflict")]


def test_an_unsaved_helper_rechecks_its_importer_until_it_is_closed(editor):
    (editor.root / "main.py").write_text(IMPORTER)
    (editor.root / "layout.py").write_text('DEVICE = "/cpu:0"\n')
    editor.edit("layout.py", 'DEVICE = "/gpu:0"\n')
    editor.wait_for(lambda: found(editor.diagnostics("main.py")) == [(6, "resource-edge-conflict")])
    editor.close("layout.py")
    editor.wait_for(lambda: not editor.diagnostics("main.py"))


def test_fixing_a_helper_clears_an_open_importer(editor):
    (editor.root / "layout.py").write_text('DEVICE = "/gpu:0"\n')
    assert editor.edit("main.py", IMPORTER)
    editor.edit("layout.py", 'DEVICE = "/cpu:0"\n')
    editor.wait_for(lambda: not editor.diagnostics("main.py"))


def test_a_finding_in_an_import_also_shows_in_the_open_file_that_causes_it(editor):
    (editor.root / "helper.py").write_text(JOIN)
    (diagnostic,) = editor.edit("main.py", JOINER)
    assert found([diagnostic]) == [(2, "resource-edge-conflict")]
    assert diagnostic.related_information[0].location.uri == editor.uri("helper.py")
    editor.wait_for(lambda: found(editor.diagnostics("helper.py")) == [(2, "resource-edge-conflict")])
    assert found(editor.edit("helper.py", "\n" + JOIN)) == [(3, "resource-edge-conflict")]


def test_a_notebook_that_imports_the_file_is_named_by_cell(editor):
    (editor.root / "main.ipynb").write_text(notebook("x = 1", JOINER))
    (diagnostic,) = editor.edit("helper.py", JOIN)
    assert "main.ipynb:cell 2:3: pins `a`" in diagnostic.related_information[0].message


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 21), ("utf-16", 18), ("utf-32", 17)])
def test_columns_are_in_the_editors_units(start, encoding, column):
    client = start(encoding=encoding)
    (diagnostic,) = client.edit("main.py", on_device('"/gpu0"').replace("with ", 'with open("é😀"), '))
    assert client.capabilities.position_encoding == encoding
    assert diagnostic.range.start == types.Position(2, column)
    assert diagnostic.range.end == types.Position(2, column + len('tf.device("/gpu0")'))


def test_a_blind_spot_is_a_hint(editor):
    (diagnostic,) = editor.edit("main.py", on_device("input()"))
    assert (diagnostic.code, diagnostic.severity) == ("blind-spot", types.DiagnosticSeverity.Hint)
    assert diagnostic.range.start == types.Position(2, 0)


def test_only_real_line_ends_count(editor):
    text = "# \f \u2028 \x85\n" + CONFLICT
    assert found(editor.edit("main.py", text.replace("\n", "\r\n"))) == [(7, "resource-edge-conflict")]


@pytest.mark.parametrize(
    "text",
    [f"{CONFLICT}def (", "\0", f"{HEADER}x = {'(' * 5000}{')' * 5000}\n", f"{HEADER}x = {'1+' * 20000}1\n"],
    ids=["syntax", "binary", "brackets", "operators"],
)
def test_a_file_that_cannot_be_parsed_is_not_shown_as_clean(editor, text):
    (diagnostic,) = editor.edit("main.py", text)
    assert (diagnostic.code, diagnostic.severity) == ("incomplete", types.DiagnosticSeverity.Information)
    assert found(editor.edit("main.py", CONFLICT)) == [(6, "resource-edge-conflict")]


def test_excluded_files_and_other_peoples_are_left_alone(editor):
    (editor.root / "placelint.toml").write_text('extend-exclude = ["old"]\n')
    others = ["lib/site-packages/a.py", "a.pyi", "git:/a.py"]
    for name in others:
        editor.send(name, CONFLICT)
    assert not editor.edit("old/a.py", CONFLICT)
    assert not any(editor.hints(name) or editor.diagnostics(name) for name in others)


def test_a_link_keeps_the_name_that_the_editor_opened_it_by(editor):
    (editor.root / "real.py").write_text(CLEAN)
    (editor.root / "link.py").symlink_to("real.py")
    (diagnostic,) = editor.edit("link.py", CONFLICT)
    assert diagnostic.related_information[0].location.uri == editor.uri("link.py")


def test_a_change_on_disk_is_picked_up(editor):
    (editor.root / "layout.py").write_text('DEVICE = "/cpu:0"\n')
    assert not editor.edit("main.py", IMPORTER)
    (editor.root / "layout.py").write_text('DEVICE = "/gpu:0"\n')
    event = types.FileEvent(editor.uri("layout.py"), types.FileChangeType.Changed)
    editor.lsp.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    editor.wait_for(lambda: editor.diagnostics("main.py"))
    (registered,) = editor.told[types.CLIENT_REGISTER_CAPABILITY][0].registrations
    assert {"globPattern": "**/*.py"} in registered.register_options["watchers"]


def test_the_configuration_reloads_with_no_word_from_the_editor(editor):
    assert not editor.edit("main.py", on_device('"/gpu:1"'))
    (editor.root / "placelint.toml").write_text('devices = "cpu=1"\n')
    editor.wait_for(lambda: found(editor.diagnostics("main.py")) == [(2, "missing-device")])
    (editor.root / "placelint.toml").write_text('device = "cpu=1"\n')
    editor.wait_for(lambda: found(editor.diagnostics("main.py")) == [(0, "incomplete")])
    assert "did you mean `devices`?" in editor.diagnostics("main.py")[0].message


def test_a_new_lock_rechecks_with_no_word_from_the_editor(editor):
    (editor.root / "placelint.toml").write_text('devices = "cpu=1"\n')
    assert not editor.edit("main.py", on_device('"/job:ps" if tf.__version__ == "2.15.7" else "/cpu:0"'))
    (editor.root / "uv.lock").write_text('[[package]]\nname = "tensorflow"\nversion = "2.15.7"\n')
    editor.wait_for(lambda: editor.diagnostics("main.py"))


def test_the_editors_settings_win_and_can_change(start):
    client = start({"devices": "cpu=1"}, arguments=["--devices", "cpu=1,gpu=2"])
    assert found(client.edit("main.py", on_device('"/gpu:1"'))) == [(2, "missing-device")]

    def configure(**settings):
        params = types.DidChangeConfigurationParams({"placelint": settings})
        client.lsp.workspace_did_change_configuration(params)

    configure(devices="cpu=1,gpu=4")
    client.wait_for(lambda: not client.diagnostics("main.py"))
    configure(devises="cpu=1,gpu=4")
    client.wait_for(lambda: client.diagnostics("main.py"))
    assert "did you mean `devices`?" in client.told[types.WINDOW_SHOW_MESSAGE][0].message

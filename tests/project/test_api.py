import pytest

import placelint
from cli.harness import CLEAN, CONFLICT, IMPORTER


def test_check_and_place(folder):
    folder.write({"bad.py": CONFLICT, "good.py": CLEAN})
    (finding,) = placelint.check(folder.path, devices="gpu=1").errors
    assert (finding.rule, finding.span.path, finding.span.line) == (
        "resource-edge-conflict",
        str(folder.path / "bad.py"),
        7,
    )
    (graph,) = placelint.place("good.py").graphs
    assert {op.name: op.device for op in graph.ops}["b"] == "/job:localhost/replica:0/task:0/device:CPU:0"
    with pytest.raises(placelint.UsageError, match="gpus"):
        placelint.check(devices="gpus=1")


def test_buffers_stand_in_for_files_and_leave_no_trace(folder):
    folder.write({"train.py": IMPORTER, "layout.py": 'DEVICE = "/cpu:0"'})
    workspace = placelint.Workspace()
    assert not workspace.check("layout.py").findings
    assert workspace.check("layout.py", buffers={"layout.py": 'DEVICE = "/gpu:0"'}).errors
    assert workspace.check("unsaved.py", buffers={"unsaved.py": CONFLICT}).errors
    assert not workspace.check("layout.py").findings
    assert not placelint.check().findings


def test_unchanged_files_are_not_parsed_again(folder):
    workspace = placelint.Workspace(placelint.Options(cache=False))
    folder.write({"train.py": CLEAN})
    first, second = (workspace.trace("train.py").scopes[0].stack.site.source for _ in range(2))
    assert first is second


def test_progress_can_cancel(folder):
    def cancel(done, total):
        raise TimeoutError(f"{done} of {total}")

    with pytest.raises(TimeoutError, match="0 of 2"):
        placelint.Workspace().check(folder.write({"a.py": CLEAN, "b.py": CLEAN}).path, progress=cancel)

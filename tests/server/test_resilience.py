"""Crashes, stale work and leaving."""

import os
import signal
import sys
from threading import Thread
from unittest import mock

import pytest

from cli.harness import CLEAN, CONFLICT
from placelint.api import Options, Workspace
from placelint.server.answering import Analyst
from placelint.server.interrupting import Effort
from placelint.server.questions import Check, Refusal, Snapshot
from tools.benchmark.editor_client import Client

# A rule from another package stands in for a parser that crashes and for an analysis that takes long.
RULE = '''
import os, pathlib, resource, signal, time
from placelint.rule import Rule

class Unruly(Rule):
    """Misbehaves when a variable's name says so."""

    name = "unruly"
    severity = "warning"

    def check(self, trace):
        names = {node.name for execution in trace.executions for node in execution.nodes}
        if "crash" in names:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.kill(os.getpid(), signal.SIGSEGV)
        if "linger" in names:
            pathlib.Path("lingering").touch()
            time.sleep(600)
        return []
'''
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def naming(name):
    return CLEAN.replace('name="a"', f'name="{name}"')


@pytest.fixture
def unruly(tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "unruly-1.dist-info").mkdir(parents=True)
    (site / "unruly-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: unruly\nVersion: 1\n")
    (site / "unruly-1.dist-info/entry_points.txt").write_text("[placelint.rules]\nunruly = unruly\n")
    (site / "unruly.py").write_text(RULE)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


def linger(client):
    client.send("main.py", naming("linger"))
    client.poll(lambda: (client.root / "lingering").exists())


@on_linux
def test_a_segfault_is_reported_and_the_other_files_are_still_checked(unruly, start):
    client = start()
    (diagnostic,) = client.edit("main.py", naming("crash"))
    assert diagnostic.message == "Not fully checked: the analysis crashed (Segmentation fault)"
    assert client.edit("other.py", CONFLICT)[0].code == "resource-edge-conflict"
    assert client.edit("main.py", CONFLICT)[0].code == "resource-edge-conflict"


@on_linux
def test_a_worker_that_dies_while_idle_is_replaced(start):
    client = start()
    client.edit("main.py", CLEAN)
    (worker,) = client.workers()
    os.kill(worker, signal.SIGKILL)
    client.poll(lambda: not os.path.exists(f"/proc/{worker}"))
    assert client.edit("main.py", CONFLICT)[0].code == "resource-edge-conflict"


@on_linux
def test_an_edit_ends_the_work_on_the_text_before_it(unruly, start):
    client = start()
    linger(client)
    assert client.edit("main.py", CONFLICT)[0].code == "resource-edge-conflict"
    assert [each.version for each in client.published[client.uri("main.py")]] == [2]


def test_a_withdrawn_question_stops_inside_the_interpreter(folder):
    folder.write({"main.py": CLEAN + "for a in range(900):\n    for b in range(900):\n        a + b\n"})
    check = Check(Snapshot(1, Options(cache=False), {}), str(folder.path / "main.py"))
    analyst, attempt, handler = Analyst(), Effort(), signal.getsignal(signal.SIGINT)
    attempt.stop_if_withdrawn = mock.Mock(wraps=attempt.stop_if_withdrawn)
    withdrawing = Thread(target=attempt.withdraw)
    # The first call comes just before the analysis starts.
    attempt.stop_if_withdrawn.side_effect = lambda *counts: withdrawing.start() if counts else mock.DEFAULT
    try:
        assert analyst.answer(check, attempt) == Refusal("withdrawn")
    finally:
        withdrawing.join()
        signal.signal(signal.SIGINT, handler)
    unsaved = Snapshot(2, Options(cache=False), {check.path: CONFLICT})
    assert Workspace(unsaved.options).check(check.path, buffers=unsaved.buffers).errors


def test_a_burst_of_edits_is_checked_once(start):
    client = start({"debounce": 1000})
    client.edit("main.py", CLEAN)
    for count in range(20):
        client.send("main.py", CONFLICT + "#" * count)
    assert not client.edit("main.py", CLEAN)
    assert [each.version for each in client.published[client.uri("main.py")]] == [22]


@on_linux
def test_a_busy_worker_leaves_with_a_server_that_is_killed(unruly, folder):
    client = Client(folder.path)
    linger(client)
    client.process.kill()
    client.run(client.process.wait)
    # The worker shares the server's standard error, so that ends only when both have gone.
    assert client.stop() == ""


def test_the_server_leaves_when_its_input_ends(folder):
    client = Client(folder.path)
    client.edit("main.py", CLEAN)
    client.process.stdin.close()
    assert client.run(client.process.wait) == 1
    assert client.stop() == ""


def test_no_file_of_the_project_is_imported(start, folder):
    folder.write({f"{name}.py": "open('imported', 'w')" for name in ("pickle", "queue", "signal", "libcst")})
    assert start().edit("main.py", CONFLICT)
    assert not (folder.path / "imported").exists()

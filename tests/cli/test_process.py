"""`check` as a process: closed streams, signals, and the spawned workers of macOS and Windows."""

import os
import select
import signal
import subprocess
import sys

import pytest

from cli.harness import CLEAN, CONFLICT, notebook

LAUNCHER = """
    import sys
    from placelint.cli import main
    from placelint.project import workers

    if __name__ == "__main__":
        workers.can_fork = lambda: False
        sys.exit(main())
"""
BUSY_WORKERS = """
    import os, sys, time
    from placelint.project import workers

    def work(item):
        os.write(1, b".")
        end = time.monotonic() + 120
        while time.monotonic() < end:
            pass

    if __name__ == "__main__":
        workers.can_fork = lambda: sys.argv[1] == "fork"
        list(workers.spread(work, lambda index: index + 1, 2, 2))
"""


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_leaves_the_exit_status_as_it_is(folder, redirection):
    folder.write({"a.py": "x = 1  # placelint: ignore"})
    command = f'"$0" -m placelint check --error-on-warning {redirection}'
    outcome = folder.spawn("sh", "-c", command, sys.executable)
    assert (outcome.status, outcome.err) == (1, "")


def test_spawned_workers_give_the_same_report_and_run_no_checked_file(folder):
    programs = {"a.py": CONFLICT, "b.py": CLEAN, "c.ipynb": notebook(CONFLICT)}
    shadows = dict.fromkeys(["signal.py", "pickle.py", "threading.py", "libcst.py"], "open('ran', 'w')")
    folder.write({"../launcher.py": LAUNCHER, **programs, **shadows})
    outcome = folder.spawn(sys.executable, "../launcher.py", "check", "--no-cache", "--jobs=2")
    assert not (folder.path / "ran").exists()
    assert outcome == folder.run("check", "--no-cache")
    assert outcome.out.count("error[") == 2


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_busy_workers_end_with_their_parent(folder, method, ending):
    folder.write({"parent.py": BUSY_WORKERS})
    command = [sys.executable, "parent.py", method]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, start_new_session=True) as parent:
        assert parent.stdout.read(1) + parent.stdout.read(1) == b".."
        parent.send_signal(ending)
        # The pipe ends only when every process that holds it has.
        have_ended = bool(select.select([parent.stdout], [], [], 60)[0])
        if not have_ended:
            os.killpg(parent.pid, signal.SIGKILL)
        assert have_ended and parent.stdout.read() == b""

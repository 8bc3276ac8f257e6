import faulthandler
import os
import signal
import sys
from unittest import mock

import libcst
import pytest

from cli.harness import CLEAN, CONFLICT, IMPORTER
from placelint.analysis import versions
from placelint.project import workers
from placelint.project.index import indexed_files

PROGRAMS = {f"p{number}.py": CONFLICT if number % 2 else CLEAN for number in range(6)}


def test_output_is_the_same_for_any_number_of_workers(folder):
    folder.write(PROGRAMS)
    outcomes = {folder.run("check", "--no-cache", "--jobs", count) for count in ("1", "2", "5")}
    assert [outcome.out.count("error[") for outcome in outcomes] == [3]


def test_spawned_workers_give_the_same_output(folder, monkeypatch):
    expected = folder.write(PROGRAMS).run("check", "--no-cache", "--jobs", "1")
    monkeypatch.setattr(workers.threading, "active_count", lambda: 2)
    assert folder.run("check", "--no-cache", "--jobs", "2") == expected


def segfault():
    faulthandler.disable()
    os.kill(os.getpid(), signal.SIGSEGV)


@pytest.mark.skipif(sys.platform != "linux", reason="the fault is planted before a fork")
@pytest.mark.parametrize(
    ("fault", "jobs", "cause"), [(segfault, "2", "SIGSEGV"), (lambda: 1 / 0, "1", "ZeroDivisionError")]
)
def test_an_internal_error_names_its_file_and_spares_the_rest(folder, monkeypatch, fault, jobs, cause):
    real = versions.check_on_version
    monkeypatch.setattr(workers.threading, "active_count", lambda: 1)
    monkeypatch.setattr(
        versions, "check_on_version", lambda job, *rest: fault() if job.module == "p1" else real(job, *rest)
    )
    outcome = folder.write(PROGRAMS).run("check", "--jobs", jobs, "--output-format", "json")
    assert outcome.status == 2
    assert "p1.py" in outcome.err
    assert cause in outcome.err
    assert [finding["path"] for finding in outcome.json["findings"]] == ["p3.py", "p5.py"]
    assert [gap["path"] for gap in outcome.json["coverage"]["incomplete"]] == ["p1.py"]
    monkeypatch.setattr(versions, "check_on_version", real)
    assert len(folder.found()) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="the fault is planted before a fork")
def test_a_crash_in_the_parser_does_not_end_a_check_of_one_file(folder, monkeypatch):
    monkeypatch.setattr(workers.threading, "active_count", lambda: 1)
    monkeypatch.setattr(libcst, "parse_module", lambda text: segfault())
    outcome = folder.write({"a.py": CONFLICT + "unseen = 1"}).run("check", "--jobs", "0")
    assert outcome.status == 2
    assert "internal error in a.py: the process that was analysing it was ended by SIGSEGV" in outcome.err


def test_workers_outline_a_large_project_as_one_process_does(folder, monkeypatch):
    monkeypatch.setattr(indexed_files, "_FEWEST_OUTLINES_FOR_WORKERS", 2)
    monkeypatch.setattr(indexed_files, "_OUTLINES_IN_A_BATCH", 2)
    folder.write({"train.py": IMPORTER, "layout.py": 'DEVICE = "/gpu:0"', "binary.py": b"\0"})
    shared = folder.run("check", "--jobs", "2")
    assert shared == folder.run("check") == folder.run("check", "--no-cache")
    assert "error[resource-edge-conflict]" in shared.out
    assert "binary.py:1: binary data" in shared.out


def test_the_work_is_done_even_if_no_process_can_be_started(folder, monkeypatch):
    expected = folder.write(PROGRAMS).run("check", "--no-cache")
    monkeypatch.setattr(workers, "_Worker", mock.Mock(side_effect=BlockingIOError))
    assert folder.run("check", "--no-cache", "--jobs", "2") == expected

"""What differs on Windows, with its rules for paths put in place of this system's."""

import ntpath
from types import SimpleNamespace

import pytest

from placelint import paths
from placelint.messages.baseline import entry_for
from placelint.messages.findings import Finding, Span
from placelint.project.config import setting_values


@pytest.mark.parametrize(
    ("platform", "given", "words"),
    [
        ("win32", r'--to C:\new\a "\\host\my data\" #1', ("--to", r"C:\new\a", "\\\\host\\my data\\", "#1")),
        ("linux", r"--to my\ data 'a\b' #1", ("--to", "my data", r"a\b", "#1")),
    ],
)
def test_backslashes_in_a_programs_arguments(monkeypatch, platform, given, words):
    monkeypatch.setattr(setting_values, "sys", SimpleNamespace(platform=platform))
    assert setting_values.read_arguments(given) == words


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"c:\other\a.py", "../other/a.py"),
        (r"D:\a.py", "D:/a.py"),
        (r"\\host\share\a.py", "//host/share/a.py"),
    ],
)
def test_a_finding_on_another_drive_has_a_baseline_entry(monkeypatch, path, expected):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    finding = Finding("no-kernel", "error", "", Span(path, 1, 1, 1, 1))
    assert entry_for(finding, r"C:\project", "").path == expected

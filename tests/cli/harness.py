"""A throwaway project, and programs to put in it."""

import io
import json
import os
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

import pytest

from placelint.cli import main

HEADER = "import tensorflow.compat.v1 as tf\ntf.disable_eager_execution()\n"
RUN = "tf.Session().run(tf.global_variables_initializer())\n"
# The scopes are on lines 3 and 5, and the op that joins them is on line 7.
CONFLICT = (
    f'{HEADER}with tf.device("/cpu:0"):\n    a = tf.Variable([1.0], name="a")\n'
    'with tf.device("/gpu:0"):\n    b = tf.Variable([1.0], name="b")\n'
    "tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=0.1, grad=[1.0], momentum=0.9)\n"
    f"{RUN}"
)
CLEAN = CONFLICT.replace("/gpu:0", "/cpu:0")
# The conflict arises only through a helper that mentions no scope.
IMPORTER = CONFLICT.replace('"/gpu:0"', "DEVICE").replace("as tf\n", "as tf; from layout import DEVICE\n")


def on_device(device):
    """A program whose scope is on line 3."""
    return f'{HEADER}with tf.device({device}):\n    a = tf.Variable([1.0], name="a")\ntf.Session().run(a)\n'


def notebook(*cells):
    listed = [
        cell if isinstance(cell, dict) else {"cell_type": "code", "source": cell.splitlines(keepends=True)}
        for cell in cells
    ]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return self

    def run(self, *arguments, stdin=b""):
        if arguments[:1] == ("check",):  # A new worker would import everything again. A later --jobs wins.
            arguments = ("check", "--jobs=1", *arguments[1:])
        out, err = io.StringIO(), io.StringIO()
        given = io.TextIOWrapper(io.BytesIO(stdin))
        with redirect_stdout(out), redirect_stderr(err), mock.patch.object(sys, "stdin", given):
            try:
                status = main(arguments)
            except SystemExit as stop:
                status = stop.code
        return Outcome(status, out.getvalue(), err.getvalue())

    def spawn(self, *command, **environment):
        done = subprocess.run(
            command,
            cwd=self.path,
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=600,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def report(self, *arguments):
        outcome = self.run("check", "--output-format", "json", *arguments)
        assert outcome.status in (0, 1), outcome.err
        return outcome.json

    def found(self, *arguments):
        return [(each["path"], each["line"], each["rule"]) for each in self.report(*arguments)["findings"]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with a cache of its own."""
    path = tmp_path / "project"
    path.mkdir()
    monkeypatch.chdir(path)
    monkeypatch.setenv("PLACELINT_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("NO_COLOR", "FORCE_COLOR", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "PLACELINT_OUTPUT_FORMAT"):
        monkeypatch.delenv(name, raising=False)
    return Folder(path)

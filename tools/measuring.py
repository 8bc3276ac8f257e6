"""Runs a command, and records its time and memory. It needs Linux or macOS."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_MAXRSS_UNITS_IN_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Measurement(NamedTuple):
    status: int
    out: str
    err: str
    wall: float  # Seconds.
    cpu: float  # Seconds, over all its processes.
    megabytes: float  # The peak of its largest process.


def measure(command: Sequence[str | Path], folder: Path, environment: Mapping[str, str]) -> Measurement:
    """`environment` is laid over this process's own."""
    variables = {**os.environ, **environment}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=variables, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_UNITS_IN_A_MEGABYTE
        return Measurement(process.returncode, out.read(), err.read(), wall, cpu, megabytes)

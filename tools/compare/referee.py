"""Asks the referee about programs, and keeps its answers in the user's cache folder."""

from __future__ import annotations

import gzip
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

from tools.compare.writing import Program

Answer: TypeAlias = dict[str, Any]

_REFEREE = Path(__file__).parents[1] / "referee"
_BATCH = 1000


class RefereeError(Exception):
    """The referee could not be set up, or stopped early."""


def ask(programs: Sequence[Program]) -> list[Answer]:
    """The referee's answer, with ops, for each program."""
    unasked = [program for program in programs if not _cached(program).exists()]
    for version in dict.fromkeys(program.version for program in unasked):
        same_version = [program for program in unasked if program.version == version]
        for start in range(0, len(same_version), _BATCH):
            _run(same_version[start : start + _BATCH], version)
    return [json.loads(gzip.decompress(_cached(program).read_bytes())) for program in programs]


@cache
def _referee_source() -> bytes:
    return b"".join((_REFEREE / name).read_bytes() for name in ("referee.py", "stand_in_devices.cc"))


def _cached(program: Program) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    key = sha256(_referee_source() + program.text.encode()).hexdigest()
    return home / "placelint-compare" / program.version / f"{key}.json.gz"


def _run(programs: Sequence[Program], version: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"program_{number}.py") for number in range(len(programs))]
        for path, program in zip(paths, programs, strict=True):
            path.write_text(program.text)
        command = [str(_REFEREE / "referee"), "--tensorflow", version, "--ops", "--warm", *map(str, paths)]
        log = Path(folder, "log")
        with log.open("w") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as run:
            # Each answer is kept as it comes, so that an interrupted run loses nothing.
            for program, answer in zip(programs, run.stdout or (), strict=False):
                _keep(program, answer)
        if run.returncode or not _cached(programs[-1]).exists():
            raise RefereeError(f"the referee failed on TensorFlow {version}:\n{log.read_text()[-2000:]}")


def _keep(program: Program, answer: bytes) -> None:
    target = _cached(program)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_suffix(f".{os.getpid()}")
    partial.write_bytes(gzip.compress(answer))
    partial.replace(target)

"""Runs whole programs on the referee, many to a call, and keeps its answers by the programs' content."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from tools.fixes.fixing import Case

_REFEREE = Path(__file__).parents[1] / "referee"


def objections(cases: Sequence[Case]) -> dict[str, str]:
    """By name, why each program that TensorFlow does not run to its end stops."""
    kept = {case: _answer_file(case) for case in cases}
    batches: dict[tuple[str, ...], list[Case]] = {}
    for case in cases:
        if not kept[case].exists():
            batches.setdefault(_options(case), []).append(case)
    for options, batch in batches.items():
        command = [str(_REFEREE / "referee"), *options, *(str(case.program) for case in batch)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            for case, line in zip(batch, run.stdout or (), strict=True):
                kept[case].parent.mkdir(parents=True, exist_ok=True)
                kept[case].write_bytes(line)
    answers = {case: json.loads(kept[case].read_bytes()) for case in cases}
    for case, answer in answers.items():
        if answer["verdict"] == "inconclusive":  # It may only have run out of time.
            kept[case].unlink()
    return {
        case.name: f"{answer['verdict']}: {answer.get('message', '')}"
        for case, answer in answers.items()
        if answer["verdict"] != "places"
    }


def _options(case: Case) -> tuple[str, ...]:
    first_line = case.program.read_text(errors="replace").partition("\n")[0].strip()
    devices = () if first_line == f"# devices: {case.devices}" else ("--devices", case.devices)
    return "--tensorflow", case.tensorflow, "--cluster" if case.needs_servers else "--warm", *devices


def _answer_file(case: Case) -> Path:
    files = sorted(path for path in case.program.parent.rglob("*.py"))
    digest = sha256(repr(_options(case)).encode())
    for path in (_REFEREE / "referee.py", _REFEREE / "stand_in_devices.cc", *files):
        digest.update(path.read_bytes())
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "placelint-fixes" / f"{digest.hexdigest()}.json"

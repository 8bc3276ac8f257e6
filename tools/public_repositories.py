"""Lints each repository of a list at its root, as a new user would, and totals what came out.

    python -m tools.public_repositories --clones FOLDER [--devices cpu=1,gpu=8] [--only TEXT ...]

It reads the repositories and runs none of their code. It prints every error, to be confirmed. The exit
code is 1 if placelint crashed, ran out of time or met a fault of its own. It needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import json
import re
import signal
import statistics
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.cases.exporting import export_commit
from tools.measuring import Measurement, measure
from tools.packages import REPOSITORY

_LIST = REPOSITORY / "tests" / "cases" / "repositories.txt"
_OWN_FAULT = "a bug in placelint"
_DETAIL = re.compile(r" \(.*|: .*", re.DOTALL)


@dataclass
class Totals:
    counts: Counter[str] = field(default_factory=Counter)
    incomplete: Counter[str] = field(default_factory=Counter)  # Files, by cause.
    cpu: dict[str, float] = field(default_factory=dict)

    def add_sources(self, folder: Path) -> None:
        files = list(folder.rglob("*.py"))
        self.counts["repositories"] += 1
        self.counts["Python files"] += len(files)
        self.counts["lines in them"] += sum(len(path.read_bytes().splitlines()) for path in files)
        self.counts["notebooks"] += len(list(folder.rglob("*.ipynb")))

    def add_run(self, name: str, run: Measurement) -> None:
        self.cpu[name] = run.cpu
        print(f"{name}: {run.cpu:.1f} s", flush=True)
        is_out_of_time = run.status in (-signal.SIGXCPU, -signal.SIGKILL)
        has_crashed = not is_out_of_time and (not run.out or "Traceback" in run.err)
        self.counts["out of time"] += is_out_of_time
        self.counts["crashes"] += has_crashed
        if is_out_of_time or has_crashed:
            print(f"  exit {run.status}: {run.err.strip()[-500:]}")
        else:
            self._add_report(run.out)

    def _add_report(self, text: str) -> None:
        report = json.loads(text)
        for program in report["programs"]:
            followed = program["followed"]
            self.counts["programs"] += 1
            self.counts[f"programs judged by TensorFlow {program['tensorflow']}"] += 1
            self.counts["programs followed to a run"] += bool(followed) and followed["kind"] != "unrun"
            self.counts["programs with a blind spot"] += bool(program["blind_spots"])
        errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
        self.counts["errors"] += len(errors)
        self.counts["warnings"] += len(report["findings"]) - len(errors)
        for error in errors:
            cell = f":cell {error['cell']}" if "cell" in error else ""
            print(f"  {error['path']}{cell}:{error['line']}: {error['rule']}: {error['message']}")
        gaps = report["coverage"]["incomplete"]
        causes = {(gap["path"], _DETAIL.sub("", gap["reason"])) for gap in gaps}
        self.incomplete.update(cause for _, cause in causes)
        faults = [gap for gap in gaps if _OWN_FAULT in gap["reason"]]
        self.counts["faults"] += len(faults)
        for fault in faults:
            print(f"  {fault['path']}:{fault['line']}: {fault['reason']}")

    @property
    def has_failures(self) -> bool:
        return any(self.counts[name] for name in ("crashes", "out of time", "faults"))

    def summary(self) -> str:
        lines = [f"{count:9,} {name}" for name, count in sorted(self.counts.items())]
        lines += [f"{count:9,} files incomplete: {cause}" for cause, count in self.incomplete.most_common()]
        slowest = max(self.cpu, key=self.cpu.__getitem__)
        median, total = statistics.median(self.cpu.values()), sum(self.cpu.values())
        lines.append(
            f"CPU: median {median:.1f} s, worst {self.cpu[slowest]:.1f} s ({slowest}), {total:.0f} s in all"
        )
        return "\n".join(lines)


def listed(path: Path) -> dict[str, str]:
    """Each repository's commit."""
    rows = (line.split() for line in path.read_text().splitlines() if line and not line.startswith("#"))
    return dict(rows)


def lint(folder: Path, devices: str | None, seconds: int) -> Measurement:
    limited = ["sh", "-c", f'ulimit -t {seconds} && exec "$@"', "sh"]
    # Without -P, a repository's own modules would hide the linter's.
    check = [
        sys.executable,
        "-P",
        "-m",
        "placelint",
        "check",
        "--jobs=1",
        "--no-cache",
        "--output-format=json",
    ]
    return measure([*limited, *check, *([f"--devices={devices}"] if devices else [])], folder, {})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clones", type=Path, required=True, help="holds each git clone as OWNER+NAME")
    parser.add_argument("--list", type=Path, default=_LIST, help="a repository and a commit on each line")
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="part of a repository's name")
    parser.add_argument("--devices", help="declare this hardware")
    parser.add_argument("--seconds", type=int, default=60, help="of CPU; more counts as a hang")
    parser.add_argument("--reports", type=Path, help="keep each JSON report in this folder")
    options = parser.parse_args()
    commits = listed(options.list)
    chosen = [name for name in commits if any(text in name for text in options.only)]
    if not chosen:
        parser.error(f"no repository in {options.list} matches")
    totals = Totals()
    for name in chosen:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, name.rpartition("/")[2])  # Some import their own folder by name.
            try:
                export_commit(options.clones, {"repo": name, "commit": commits[name], "entry": ""}, folder)
            except (RuntimeError, OSError, subprocess.SubprocessError) as problem:
                parser.error(f"could not set up {name}: {problem}")
            totals.add_sources(folder)
            run = lint(folder, options.devices, options.seconds)
        totals.add_run(name, run)
        if options.reports:
            options.reports.mkdir(parents=True, exist_ok=True)
            (options.reports / f"{name.replace('/', '+')}.json").write_text(run.out)
    print(totals.summary())
    return int(totals.has_failures)


if __name__ == "__main__":
    sys.exit(main())

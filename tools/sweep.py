"""Runs the interpreter over every Python file under some folders, to find internal errors.

    python tools/sweep.py [--cache FOLDER] [--faults N] FOLDER...

Each file runs as a program. Then it is imported, and each of its functions is called with unknown
arguments. The exit code is 1 if the linter's own code raised. The order is shuffled, so a sweep that is
interrupted reports on a fair sample.
"""

from __future__ import annotations

import argparse
import random
import re
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from placelint.analysis.callers import Caller, call_owners
from placelint.analysis.jobs import AnalysisJob
from placelint.analysis.runs import Entry, run
from placelint.analysis.scopes import definitions
from placelint.interpreter.evaluate.modules import Found, SourceModule
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import was_thrown
from placelint.interpreter.state.plan import Plan
from placelint.interpreter.values import OutOfBudget
from placelint.source import Source
from placelint.syntax.decoding import decode
from placelint.syntax.unit import Unit, Unparsable
from placelint.tensorflow.runtime.state import Assumptions


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> bytes | None:
        path = self._folder / key
        return path.read_bytes() if path.exists() else None

    def put(self, key: str, data: bytes) -> None:
        (self._folder / key).write_bytes(data)


class Folder:
    """A project whose modules are all under one root."""

    def __init__(self, root: Path, store: Store | None) -> None:
        self.root = root
        self._store = store
        self.find = lru_cache(maxsize=2000)(self._find)

    def _find(self, name: str) -> Found | None:
        if not all(part.isidentifier() for part in name.split(".")):
            return None
        stem = self.root.joinpath(*name.split("."))
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return self.load(path)
        return Found(None, is_package=True) if stem.is_dir() else None

    def load(self, path: Path) -> Found | None:
        try:
            text = decode(path.read_bytes())
        except Unparsable:
            return None
        return Found(Unit(Source(str(path), text), self._store), path.name == "__init__.py")

    def is_mentioned(self, name: str) -> bool:
        return False


class Sweep:
    def __init__(self, version: str) -> None:
        self._version = version
        self.totals: Counter[str] = Counter()
        self.errors: set[tuple[str, int | None]] = set()  # The lines of the linter that raised.
        self.faults: dict[str, list[str]] = {}

    def file(self, folder: Folder, path: Path) -> None:
        found = folder.load(path)
        self.totals["files"] += 1
        if found is None:
            return
        name = ".".join(path.relative_to(folder.root).with_suffix("").parts).removesuffix(".__init__")
        job = AnalysisJob(name, found, self._version)
        self._guarded(str(path), partial(self._run, Entry(job, folder)))
        self._guarded(str(path), partial(self._run, Entry(job, folder, self._call_everything)))

    def _run(self, entry: Entry) -> None:
        assumptions = Assumptions(self._version, None, has_unknown_caller=entry.call is not None)
        machine = run(entry, assumptions, Plan()).machine
        self.totals["limits hit"] += len(machine.limits_hit)
        for site, reason in set(machine.faults):
            self.faults.setdefault(re.sub(r"'\w*'|\d+", "_", reason)[:120], []).append(str(site))

    def _call_everything(self, module: SourceModule) -> None:
        try:
            functions = list(definitions(module.unit))
        except Unparsable:
            self.totals["unparsable files"] += 1
            return
        for owners in functions:
            self.totals["functions"] += 1
            module.machine.steps_left = limits.FUNCTION_STEPS
            self._guarded(
                f"{module.source.path} {owners[-1].name}", partial(call_owners, module, owners, Caller.ANY)
            )

    def _guarded(self, where: str, action: Callable[[], object]) -> None:
        try:
            action()
        except (OutOfBudget, RecursionError):
            self.totals["limits hit"] += 1
        except Exception as error:
            if was_thrown(error):
                return
            self.totals["internal errors"] += 1
            last = traceback.extract_tb(error.__traceback__)[-1]
            if (last.filename, last.lineno) not in self.errors:
                self.errors.add((last.filename, last.lineno))
                print(
                    where,
                    "".join(traceback.format_exception(error, limit=-4, chain=False)),
                    sep="\n",
                    flush=True,
                )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, help="keep lowered trees here")
    parser.add_argument("--faults", type=int, default=20, help="how many kinds of model fault to list")
    parser.add_argument("--match", default="", help="only paths that match this regular expression")
    parser.add_argument("--tensorflow", default="2.22", choices=["1.15", "2.22"])
    options = parser.parse_args()
    sweep, store = Sweep(options.tensorflow), options.cache and Store(options.cache)
    slowest = (0.0, Path())
    files = [
        (folder, path)
        for folder in [Folder(root.resolve(), store) for root in options.folders]
        for path in sorted(folder.root.rglob("*.py"))
        if re.search(options.match, path.relative_to(folder.root).as_posix())
    ]
    random.Random(0).shuffle(files)
    try:
        for folder, path in files:
            start = time.process_time()
            sweep.file(folder, path)
            slowest = max(slowest, (time.process_time() - start, path))
    except KeyboardInterrupt:
        print(f"interrupted in {path}, with {len(files) - sweep.totals['files']} files to go")
    for reason, sites in sorted(sweep.faults.items(), key=lambda pair: -len(pair[1]))[: options.faults]:
        print(f"{len(sites):5} {reason}  ({min(sites)})")
    print(", ".join(f"{count} {name}" for name, count in sweep.totals.items()), end="; ")
    print(f"{len(sweep.errors)} lines raised; slowest {slowest[1]} at {slowest[0]:.1f} s")
    return 1 if sweep.errors else 0


if __name__ == "__main__":
    sys.exit(main())

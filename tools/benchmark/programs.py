"""Single programs: against real TensorFlow, in an editor, and as they grow."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from tools.benchmark import editor
from tools.benchmark.bench import Bench, BenchmarkError, Row, against, installed, timed
from tools.measuring import Measurement
from tools.packages import REPOSITORY

_PROGRAM = REPOSITORY / "examples" / "sparse_embedding" / "train.py"
_DEVICES = ("--devices", "cpu=1,gpu=2")
# Its one fault comes last, so finding it shows that the analysis got to the end.
_LOOP = """\
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
for index in range({count}):
    with tf.device("/gpu:%d" % (index % 2 if index < {count} - 1 else 2)):
        tf.get_variable("weights_%d" % index, [4])
tf.Session().run(tf.global_variables_initializer())
"""
_FEW, _MANY = 500, 5_000
_FLAT = 1.1  # Memory that grows by no more than this is flat.


def referee_time(bench: Bench) -> Measurement:
    command = REPOSITORY / "tools" / "referee" / "referee", *_DEVICES, _PROGRAM
    first = bench.run(command, bench.scratch)  # It may have to install TensorFlow.
    if '"fails"' not in first.out:
        raise BenchmarkError(f"the referee did not reject {_PROGRAM}:\n{first.out}{first.err[-2000:]}")
    return bench.typical(command, bench.scratch)


def program_rows(bench: Bench, referee: Measurement) -> Iterator[Row]:
    folder = bench.scratch / "program"
    folder.mkdir()
    shutil.copy(_PROGRAM, folder)
    _rejection(bench, folder, _PROGRAM.name)  # Fills the cache.
    for work, options, most in (("no cache", ["--no-cache"], 1 / 5), ("cached", [], 1 / 30)):
        run = _rejection(bench, folder, _PROGRAM.name, *options)
        yield against(timed(f"One program, {work}", run), run.wall / referee.wall, most, "the referee")


def editor_rows(edits: int, referee: Measurement) -> Iterator[Row]:
    figures = editor.measure(edits)
    times = f"{figures.p95_ms:.0f} ms at the 95th percentile, {figures.median_ms:.0f} ms at the median"
    row = Row(f"Editor, edit to diagnostics in {figures.lines} lines", times)
    yield against(row, figures.p95_ms / 1000 / referee.wall, 1 / 30, "the referee")
    early, late = figures.early_megabytes, figures.late_megabytes
    row = Row(f"The server's memory over {edits:,} edits", f"{early:.0f} MB, then {late:.0f} MB")
    yield against(row, late / early, _FLAT, "the start")


def loop_rows(bench: Bench) -> Iterator[Row]:
    runs = []
    for count in (_FEW, _MANY):
        folder = bench.scratch / f"loop_{count}"
        folder.mkdir()
        (folder / "loop.py").write_text(_LOOP.format(count=count))
        runs.append(_rejection(bench, folder, "loop.py", "--no-cache"))
    few, many = runs
    yield timed(f"A loop that makes {_FEW:,} variables", few)
    yield against(timed(f"A loop that makes {_MANY:,}", many), many.wall / few.wall, 12, f"{_FEW:,}")


def _rejection(bench: Bench, folder: Path, name: str, *options: str) -> Measurement:
    command = installed("placelint"), "check", name, *_DEVICES, "--output-format=json", *options
    run = bench.typical(command, folder)
    if run.status != 1 or json.loads(run.out)["coverage"]["incomplete"]:
        raise BenchmarkError(f"placelint did not analyse {name} to its end and reject it:\n{run.out}")
    return run

"""Single programs, against real TensorFlow: a small one, a large one, and one in an editor."""

from __future__ import annotations

from collections.abc import Iterator

from tools.benchmark import editor
from tools.benchmark.bench import Bench, Row, against, median, peak_memory, timed
from tools.measuring import Measurement
from tools.packages import REPOSITORY

_PROGRAM = REPOSITORY / "examples" / "sparse_embedding" / "train.py"
_DEVICES = ("--devices", "cpu=1,gpu=2")
_LARGE = REPOSITORY / "tests" / "cases" / "large"
_SMALL_FOR_VERSION_1 = """\
import tensorflow as tf

with tf.device("/gpu:2"):
    tf.Session().run(tf.ones([1]))
"""
_MOST_MEGABYTES = 300
_FLAT = 1.1  # Memory that grows by no more than this is flat.


def referee_time(bench: Bench) -> Measurement:
    bench.rejection_by_tensorflow(_PROGRAM, *_DEVICES)  # It may have to install TensorFlow.
    return median(bench.rejection_by_tensorflow(_PROGRAM, *_DEVICES) for _ in range(bench.repeats))


def program_rows(bench: Bench, referee: Measurement) -> Iterator[Row]:
    folder = bench.folder_with(_PROGRAM.name, _PROGRAM.read_text())
    bench.checked(folder, _PROGRAM.name, *_DEVICES, errors=1)  # Fills the cache.
    for work, options, most in (("no cache", ["--no-cache"], 0.08), ("cached", [], 1 / 30)):
        run = bench.checked(folder, _PROGRAM.name, *_DEVICES, *options, errors=1)
        yield against(timed(f"One program, {work}", run), run.wall / referee.wall, most, "the referee")


def large_rows(bench: Bench) -> Iterator[Row]:
    version = ("--tensorflow", "1.15")
    small = bench.folder_with("small.py", _SMALL_FOR_VERSION_1) / "small.py"
    bench.rejection_by_tensorflow(small, *version, *_DEVICES)  # It may have to install TensorFlow.
    tensorflow = bench.rejection_by_tensorflow(_LARGE / "transformer_bad.py", *version, "--timeout=1200")
    yield timed("TensorFlow 1.15 rejects the transformer", tensorflow)

    def checked(name: str, options: tuple[str, ...], errors: int) -> Measurement:
        folder = bench.folder_with(name, (_LARGE / name).read_text())
        return bench.checked(folder, name, *version, "--no-cache", *options, errors=errors)

    runs = []
    for manner, options in (("with", ("--devices", "cpu=1,gpu=8")), ("without", ())):
        bad, clean = checked("transformer_bad.py", options, 1), checked("transformer_ok.py", options, 0)
        runs += bad, clean
        row = timed(f"The transformer, {manner} `--devices`", bad)
        yield against(row, bad.wall / tensorflow.wall, 1 / 25, "TensorFlow")
        row = Row("The same, against its clean twin", f"{bad.wall:.2f} s against {clean.wall:.2f} s")
        yield against(row, bad.wall / clean.wall, 1.5, "the twin")
    yield peak_memory("Peak memory on the transformer", runs, _MOST_MEGABYTES)


def editor_rows(edits: int, referee: Measurement) -> Iterator[Row]:
    figures = editor.measure(edits)
    times = f"{figures.p95_ms:.0f} ms at the 95th percentile, {figures.median_ms:.0f} ms at the median"
    row = Row(f"Editor, edit to diagnostics in {figures.lines} lines", times)
    yield against(row, figures.p95_ms / 1000 / referee.wall, 1 / 30, "the referee")
    early, late = figures.early_megabytes, figures.late_megabytes
    row = Row(f"The server's memory over {edits:,} edits", f"{early:.0f} MB, then {late:.0f} MB")
    yield against(row, late / early, _FLAT, "the start")

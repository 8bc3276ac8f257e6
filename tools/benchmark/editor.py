"""Times the language server from an edit to its diagnostics, and follows its memory. Linux only.

python -m tools.benchmark.editor [--edits N] [--program FILE]
"""

from __future__ import annotations

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tools.benchmark.editor_client import Client

_LINES = 500
_WARM_UP_EDITS = 20
_PAUSE_SECONDS = 0.1  # Comes before each edit, in place of the debounce that would follow it.
_HEAD = """\
import argparse

import tensorflow.compat.v1 as tf

parser = argparse.ArgumentParser()
parser.add_argument("--towers", type=int, default=2)
parser.add_argument("--rate", type=float, default=0.1)
FLAGS = parser.parse_args()
tf.disable_eager_execution()


def variable(name, shape):
    with tf.device("/cpu:0"):
        return tf.get_variable(name, shape, initializer=tf.zeros_initializer())

"""
_BLOCK = '''
def block_{number}(inputs, width=64, residual=True):
    """One dense layer, with a residual connection.

    Args:
        inputs: A batch of vectors.
        width: The size of the result.
        residual: Whether to add the inputs to it.
    """
    with tf.variable_scope("block_{number}"):
        weights = variable("weights", [width, width])
        bias = variable("bias", [width])
        hidden = tf.nn.relu(tf.matmul(inputs, weights) + bias)
    if residual:
        hidden = hidden + inputs
    return hidden

'''
_TAIL = """
def tower_loss(inputs):
    for block in [{blocks}]:
        inputs = block(inputs)
    return tf.reduce_mean(tf.square(inputs))


def main():
    optimizer = tf.train.MomentumOptimizer(FLAGS.rate, 0.9)
    towers = []
    for tower in range(FLAGS.towers):
        with tf.device("/gpu:%d" % tower), tf.variable_scope("model", reuse=tower > 0):
            towers.append(optimizer.compute_gradients(tower_loss(tf.ones([8, 64]))))
    averaged = []
    for pairs in zip(*towers):
        averaged.append((tf.add_n([gradient for gradient, _ in pairs]) / len(pairs), pairs[0][1]))
    step = optimizer.apply_gradients(averaged)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)


if __name__ == "__main__":
    main()
"""


class EditorFigures(NamedTuple):
    lines: int
    edits: int
    first_ms: float  # From opening the file in a new server.
    median_ms: float
    p95_ms: float
    cpu_p95_ms: float  # The server's processor time, which other work on the machine disturbs less.
    hints_median_ms: float
    early_megabytes: float  # Resident in the server and its worker, once they are warm.
    late_megabytes: float  # The same, after the last edit.


class _Timing(NamedTuple):
    """In milliseconds."""

    check: float
    check_cpu: float
    hints: float  # From the diagnostics to the hints, which an editor asks for after each edit.


def program() -> str:
    """A two-tower model of about 500 lines, every one of which runs."""
    count = round((_LINES - (_HEAD + _TAIL).count("\n")) / _BLOCK.count("\n"))
    blocks = "".join(_BLOCK.format(number=number) for number in range(count))
    return _HEAD + blocks + _TAIL.format(blocks=", ".join(f"block_{number}" for number in range(count)))


def measure(edits: int = 1000, text: str | None = None) -> EditorFigures:
    """Each edit moves every line, and every other one asks for a CPU that is not there."""
    text = program() if text is None else text
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "placelint.toml").write_text('devices = "cpu=1,gpu=2"\n')
        (root / "train.py").write_text(text)
        client = Client(root, {"debounce": 0}, arguments=["--cache-dir", str(root / ".cache")])
        try:
            first = _timed_edit(client, text).check
            for number in range(_WARM_UP_EDITS):
                _timed_edit(client, _edited(text, -1 - number))
            early = _megabytes(client)
            timings = [_timed_edit(client, _edited(text, number)) for number in range(edits)]
            late = _megabytes(client)
        finally:
            client.stop()
    checks, cpu, hints = zip(*timings, strict=True)
    times = first, statistics.median(checks), _p95(checks), _p95(cpu), statistics.median(hints)
    return EditorFigures(text.count("\n"), edits, *times, early, late)


def _p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def _edited(text: str, number: int) -> str:
    return f"edit = {number}\n" + "\n" * (number % 7) + text.replace("/cpu:0", f"/cpu:{number % 2}", 1)


def _timed_edit(client: Client, text: str) -> _Timing:
    time.sleep(_PAUSE_SECONDS)
    cpu_before, started = _cpu_ms(client), time.perf_counter()
    diagnostics = client.edit("train.py", text)
    checked, cpu = time.perf_counter(), _cpu_ms(client) - cpu_before
    client.hints("train.py")
    hinted = time.perf_counter()
    for diagnostic in diagnostics:
        if diagnostic.code == "incomplete":
            raise RuntimeError(f"the server did not finish its check: {diagnostic.message}")
    return _Timing((checked - started) * 1000, cpu, (hinted - checked) * 1000)


def _from_proc(client: Client, name: str) -> list[str]:
    return [Path(f"/proc/{pid}/{name}").read_text() for pid in (client.process.pid, *client.workers())]


def _cpu_ms(client: Client) -> float:
    return sum(int(text.split()[0]) for text in _from_proc(client, "schedstat")) / 1e6


def _megabytes(client: Client) -> float:
    statuses = "".join(_from_proc(client, "status"))
    return sum(map(int, re.findall(r"VmRSS:\s*(\d+)", statuses))) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument(
        "--program", type=Path, help="a one-file program to edit, in place of the built-in one"
    )
    arguments = parser.parse_args()
    if arguments.edits < 2:
        parser.error("--edits must be at least 2")
    figures = measure(arguments.edits, arguments.program and arguments.program.read_text())
    for name, value in figures._asdict().items():
        print(f"{name:16} {value:7.0f}")


if __name__ == "__main__":
    main()

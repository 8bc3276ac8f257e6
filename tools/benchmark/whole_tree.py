"""The tree, against pyflakes and ruff."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from tools.benchmark.bench import Bench, BenchmarkError, Row, against, installed, median, peak_memory, timed
from tools.measuring import Measurement

_MOST_MEGABYTES = 500


def tree_rows(bench: Bench, original: Path) -> Iterator[Row]:
    tree = Path(shutil.copytree(original, bench.scratch / "tree", symlinks=True))
    check = installed("placelint"), "check", "--output-format=json"
    commands = (
        (installed("pyflakes"), "."),
        (installed("ruff"), "check", "--isolated", "--no-cache", "--output-format=concise"),
        (*check, "--no-cache"),
    )
    filling = bench.run(check, tree)
    # They take turns, so that a change in the machine's load falls on all alike.
    rounds = [[bench.run(command, tree) for command in commands] for _ in range(bench.repeats)]
    pyflakes, ruff, cold = map(median, zip(*rounds, strict=True))
    cached = bench.typical(check, tree)
    if not filling.out == cold.out == cached.out:
        raise BenchmarkError("the cached and fresh reports on the tree differ")
    edited = median(_after_edit(bench, check, tree, leaf) for leaf in _leaves(tree, bench.repeats))
    yield timed("pyflakes on the tree", pyflakes)
    yield timed("ruff on the tree", ruff)
    for work, run, most in (
        ("The tree, no cache", cold, 0.7),
        ("The tree, cached, nothing changed", cached, 0.05),
        ("The tree, cached, one leaf file edited", edited, 0.15),
    ):
        yield against(timed(work, run), run.wall / pyflakes.wall, most, "pyflakes")
    yield peak_memory("Peak memory on the tree", (filling, cold, cached, edited), _MOST_MEGABYTES)


def _leaves(tree: Path, count: int) -> list[Path]:
    """Tests with a device scope, spread over the tree. Nothing imports them, but each is analysed."""
    tests = sorted({*tree.rglob("*_test.py"), *tree.rglob("test_*.py")})
    leaves = [path for path in tests if b"tf.device(" in path.read_bytes()]
    if not leaves:
        raise BenchmarkError("the tree has no test file with a device scope to edit")
    return [leaves[len(leaves) * (2 * number + 1) // (2 * count)] for number in range(count)]


def _after_edit(bench: Bench, check: tuple[str, ...], tree: Path, leaf: Path) -> Measurement:
    leaf.write_bytes(leaf.read_bytes() + b"\nedited = True\n")
    return bench.run(check, tree)

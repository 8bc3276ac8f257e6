"""A small seeded batch of the comparison in `tools/compare`."""

import pytest

from tools.compare.compiled_programs import compiled_program
from tools.compare.eager_programs import eager_program
from tools.compare.graph_programs import graph_program
from tools.compare.kinds import random_program
from tools.compare.running import run

pytestmark = pytest.mark.live
SEEDS = range(100)


def assert_agrees(comparison):
    assert comparison.holds, str(comparison)
    assert min(comparison.tally["places"], comparison.tally["fails"]) >= len(SEEDS) / 5, str(comparison)


@pytest.mark.parametrize("engine_only", [True, False], ids=["placer", "linter"])
@pytest.mark.parametrize("version", ["1.15", "2.22"])
def test_graph_programs(version, engine_only):
    assert_agrees(run([graph_program(version, seed) for seed in SEEDS], engine_only=engine_only))


def test_compiled_programs():
    assert_agrees(run([compiled_program(seed) for seed in SEEDS]))


def test_eager_programs():
    assert_agrees(run([eager_program(seed) for seed in SEEDS]))


@pytest.mark.parametrize("version", ["2.4", "2.10", "2.15", "2.19", "2.22"])
def test_programs_of_every_kind(version):
    assert_agrees(run([random_program("mixed", version, seed) for seed in SEEDS]))

"""Compares placelint with real TensorFlow on seeded random programs. See tools/referee/README.md."""

from __future__ import annotations

import argparse
import sys
from functools import partial

from tools.compare.compiled_programs import compiled_program
from tools.compare.eager_programs import eager_program
from tools.compare.graph_programs import graph_program
from tools.compare.referee import RefereeError
from tools.compare.running import run
from tools.compare.setup_programs import setup_program
from tools.compare.strategy_programs import strategy_program

_EAGER_GENERATORS = {
    "eager": eager_program,
    "compiled": compiled_program,
    "setup": setup_program,
    "strategy": strategy_program,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.compare", description=__doc__)
    parser.add_argument("mode", choices=["graph", *_EAGER_GENERATORS])
    parser.add_argument("--tensorflow", choices=["1.15", "2.22"], default="2.22")
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--engine", action="store_true", help="run only the placer, on TensorFlow's graph")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and compare nothing")
    options = parser.parse_args()
    if options.mode != "graph" and (options.tensorflow != "2.22" or options.engine):
        parser.error(f"{options.mode} programs need TensorFlow 2.22, and have no graph for --engine")
    generate = _EAGER_GENERATORS.get(options.mode) or partial(graph_program, options.tensorflow)
    if options.show is not None:
        print(generate(options.show).text, end="")
        return 0
    programs = [generate(seed) for seed in range(options.first, options.first + options.count)]
    try:
        comparison = run(programs, engine_only=options.engine)
    except RefereeError as problem:
        parser.exit(2, f"{problem}\n")
    print(comparison)
    return 0 if comparison.holds else 1


if __name__ == "__main__":
    sys.exit(main())

"""Compares placelint with real TensorFlow on seeded random programs. See tools/referee/README.md."""

from __future__ import annotations

import argparse
import sys

from placelint.tensorflow.catalog import versions
from tools.compare.kinds import KINDS, kinds_for, random_program
from tools.compare.referee import RefereeError
from tools.compare.running import run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.compare", description=__doc__)
    parser.add_argument("kind", choices=[*KINDS, "mixed"], help="`mixed` takes the others in turn")
    parser.add_argument("--tensorflow", choices=versions(), default=versions()[-1])
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--engine", action="store_true", help="run only the placer, on TensorFlow's graph")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and compare nothing")
    options = parser.parse_args()
    if options.kind not in (*kinds_for(options.tensorflow), "mixed"):
        parser.error(f"{options.kind} programs need TensorFlow 2")
    if options.engine and options.kind != "graph":
        parser.error("only graph programs have a graph for --engine")
    if options.show is not None:
        print(random_program(options.kind, options.tensorflow, options.show).text, end="")
        return 0
    seeds = range(options.first, options.first + options.count)
    programs = [random_program(options.kind, options.tensorflow, seed) for seed in seeds]
    try:
        comparison = run(programs, engine_only=options.engine)
    except RefereeError as problem:
        parser.exit(2, f"{problem}\n")
    print(comparison)
    return 0 if comparison.holds else 1


if __name__ == "__main__":
    sys.exit(main())

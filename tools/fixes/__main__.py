"""Fixes a copy of each failing case, and prints how many get a fix. Exits with 1 if a target is missed."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.fixes.advice import ADVICE, followed, has_an_example
from tools.fixes.fixing import failing_cases, fix_case
from tools.fixes.judging import objections

_LEAST_FIXED, _LEAST_SAFE = 0.7, 0.4


def main() -> int:
    parser = ArgumentParser(prog="python -m tools.fixes", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="GLOB", help="such as 'modern/*'")
    parser.add_argument("--referee", action="store_true", help="run each changed program on TensorFlow")
    parser.add_argument("--diff", action="store_true", help="print each case's diff")
    options = parser.parse_args()
    cases = [case for case in failing_cases() if any(fnmatch(case.name, each) for each in options.patterns)]
    if not cases:
        parser.error("no failing case matches")
    with TemporaryDirectory() as folder:
        outcomes = []
        for case in cases:
            outcomes.append(outcome := fix_case(case, Path(folder)))
            if not outcome.is_fixed:
                print(f"no fix: {case.name}: {next(iter(outcome.advice), 'there is no error')}", flush=True)
            if not outcome.is_stable:
                print(f"a second --fix changes it: {case.name}")
            if options.diff and outcome.diff:
                print(f"{'safe' if outcome.is_safe else 'unsafe'}: {case.name}\n{outcome.diff}", flush=True)
        changed = [outcome.case for outcome in outcomes if outcome.diff]
        names = {case.name for case in cases}
        advised = [case for each in ADVICE if each.case in names for case in followed(each, Path(folder))]
        stopped = objections([*changed, *advised]) if options.referee else {}
    untried = {text for each in outcomes for text in each.advice if not has_an_example(text)}
    for text in sorted(untried):
        print(f"advice.toml has no example of: {text}")
    for name, reason in stopped.items():
        print(f"TensorFlow does not run it: {name}: {reason}")
    fixed, safe = sum(each.is_fixed for each in outcomes), sum(each.is_safe for each in outcomes)
    unstable, total = sum(not each.is_stable for each in outcomes), len(outcomes)
    print(f"Of {total} failing cases, {fixed} ({fixed / total:.0%}) are fixed.")
    print(f"{safe} ({safe / total:.0%}) need only safe fixes.")
    print(f"A second --fix changes {unstable}.")
    if options.referee:
        for programs, kind in ((changed, "changed programs"), (advised, "programs that follow the help")):
            runs = sum(case.name not in stopped for case in programs)
            print(f"TensorFlow runs {runs} of the {len(programs)} {kind}.")
    return int(
        fixed < _LEAST_FIXED * total or safe < _LEAST_SAFE * total or bool(unstable or stopped or untried)
    )


if __name__ == "__main__":
    sys.exit(main())

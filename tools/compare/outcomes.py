"""What placelint says of a program, and how that compares with what TensorFlow did."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from placelint.placement.ops import VARIABLES
from tests.cases.grading import RULES_FOR_KIND
from tools.compare.referee import Answer

_EXPLICIT_NAME = re.compile(r"n[0-9]+")


class PlacedOp(NamedTuple):
    name: str
    op: str
    device: str | None
    line: int | None = None


class Outcome(NamedTuple):
    errors: frozenset[str]  # By rule.
    ops: Sequence[PlacedOp]
    warnings: frozenset[str] = frozenset()


def compare(answer: Answer, outcome: Outcome) -> tuple[Counter[str], list[str]]:
    """Tallies for one program, and each way in which placelint is wrong about it."""
    tally = Counter({answer["verdict"]: 1})
    if answer["verdict"] == "inconclusive":
        return tally, []
    if answer["verdict"] == "fails":
        tally["same verdict"] = bool(outcome.errors)
        tally["same kind"] = bool(outcome.errors & RULES_FOR_KIND[answer["kind"]])
        said = f"missed {answer['kind']}, said {sorted(outcome.errors)}"
        return tally, [] if tally["same kind"] else [said]
    if outcome.errors:
        return tally, [f"false alarm {sorted(outcome.errors)}"]
    tally["same verdict"] = 1
    problems = []
    for name, theirs, ours in (_session_ops if "session" in answer else _eager_ops)(answer, outcome.ops):
        tally["ops"] += 1
        tally["same device"] += theirs == ours
        if theirs != ours:
            problems.append(f"{name} is on {theirs}, not {ours}")
    tally["placed ops"] = len({op["name"] for op in answer["ops"] if op["device"]})
    return tally, problems


def _session_ops(answer: Answer, ops: Sequence[PlacedOp]) -> list[tuple[str, str, str | None]]:
    """Variables and named ops must be there. Any other op counts if its name, type and line are alike."""
    ours = {op.name: op for op in ops}
    pairs = []
    for op in answer["ops"]:
        mine = ours.get(op["name"])
        is_alike = mine is not None and (mine.op, mine.line) == (op["op"], op.get("line"))
        if op["device"] and (is_alike or op["op"] in VARIABLES or _EXPLICIT_NAME.fullmatch(op["name"])):
            pairs.append((op["name"], op["device"], mine.device if mine else None))
    return pairs


def _eager_ops(answer: Answer, ops: Sequence[PlacedOp]) -> list[tuple[str, str, str | None]]:
    """Variables, and the named ops of functions. A function that is called twice may be placed twice."""
    theirs: dict[tuple[str, str], set[str]] = {}
    for op in answer["ops"]:
        name = op["name"].rpartition("/")[2]
        if _EXPLICIT_NAME.fullmatch(name) or re.fullmatch(r"v[0-9]+", name):
            theirs.setdefault((name, op["op"]), set()).add(op["device"])
    ours: dict[tuple[str, str], set[str]] = {}
    for mine in ops:
        ours.setdefault((mine.name.rpartition("/")[2], mine.op), set()).add(mine.device or "unknown")
    return [
        (key[0], " and ".join(sorted(devices)), " and ".join(sorted(ours.get(key, ()))) or None)
        for key, devices in theirs.items()
    ]

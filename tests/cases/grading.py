"""Grades one report of `placelint check` against TensorFlow's verdict."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter

# TensorFlow words these three by whichever op it meets first, so any of the three rules is right.
NO_DEVICE = {"missing-device", "no-kernel", "unsatisfiable-group"}
RULES_FOR_KIND = {
    "resource-edge": {"resource-edge-conflict"},
    "colocation": {"colocation-conflict"},
    # A variable made outside its strategy can surface in XLA, and the cause is the better answer.
    "xla-resource": {"xla-resource-conflict", "scope-misuse"},
    "xla-op": {"xla-unsupported-op"},
    "device-setup": {"device-setup"},
    "replica-context": {"replica-context"},
    "malformed-device": {"malformed-device"},
    "scope-misuse": {"scope-misuse"},
    **dict.fromkeys(NO_DEVICE, NO_DEVICE),
}


def judged(report: dict, case: dict) -> tuple[Counter, str]:
    """Returns the case's tallies, and what is wrong with the report, if anything."""
    errors = {finding["rule"] for finding in report["findings"] if finding["severity"] == "error"}
    is_hedged = bool(report["coverage"]["incomplete"]) or any(
        each.get("blind_spots") for each in report["programs"]
    )
    if case["verdict"] == "places":
        tally = Counter({"places": 1, "false alarms": bool(errors), "hedged": is_hedged})
        return tally, f"false alarm {sorted(errors)}" if errors else ""
    if errors & RULES_FOR_KIND[case["kind"]]:
        return Counter(fails=1, caught=1), ""
    is_silent = not (report["findings"] or is_hedged)
    said = "nothing" if is_silent else sorted(errors) or "only a warning or a blind spot"
    return Counter(fails=1, silent=is_silent), f"missed {case['kind']}, said {said}"


def summary(total: Counter) -> str:
    return (
        f"caught {total['caught']}/{total['fails']}, silent misses {total['silent']}, "
        f"false alarms {total['false alarms']}/{total['places']}, hedged {total['hedged']}, "
        f"broken {total['broken']}"
    )


def add_limits(parser: ArgumentParser) -> None:
    parser.add_argument("--linter", default="placelint")
    parser.add_argument("--caught", type=float, default=1.0, help="share of failures to catch")
    parser.add_argument(
        "--silent", type=float, default=1.0, help="share of failures that may get no word at all"
    )
    parser.add_argument(
        "--hedged", type=float, default=1.0, help="share of working programs that may have blind spots"
    )
    parser.add_argument("--false-alarms", type=int, default=0)


def holds(total: Counter, options: Namespace) -> bool:
    return bool(
        total["fails"] + total["places"]
        and not total["broken"]
        and total["false alarms"] <= options.false_alarms
        and total["caught"] >= options.caught * total["fails"]
        and total["silent"] <= options.silent * total["fails"]
        and total["hedged"] <= options.hedged * total["places"]
    )

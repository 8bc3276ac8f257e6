"""`place --why NAME`: finds the op, and prints how it got its device."""

from __future__ import annotations

import re
from collections.abc import Callable
from difflib import get_close_matches

from placelint.output.json import dumps
from placelint.output.python_names import python_names
from placelint.output.reasons import Explanation, explain
from placelint.output.summary import omission_lines
from placelint.output.survey import PlacedOp, Survey, principal_ops
from placelint.output.terminal import Style, counted, printable, width
from placelint.placement import ops
from placelint.project.errors import UsageError
from placelint.project.results import Sources
from placelint.project.schedule.placing import Placed
from placelint.source import Site

_MOST_EXPLAINED = 8
_MOST_SUGGESTED = 5


def render(placed: Placed, name: str, style: Style) -> str:
    survey = Survey(placed)
    found = _distinct(_find_ops(survey, name))
    parts = [_as_text(explain(survey, op), placed.sources, style) for op in found[:_MOST_EXPLAINED]]
    if rest := len(found[_MOST_EXPLAINED:]):
        parts.append(f"{counted(rest, 'more op')} of that name: `placelint place --show ops` lists them.")
    if omissions := "\n".join(omission_lines("incomplete", placed.incomplete, placed.sources, style)):
        parts.append(omissions)
    return "\n\n".join(parts) + "\n"


def render_json(placed: Placed, name: str) -> str:
    survey = Survey(placed)

    def located(site: Site | None) -> dict[str, object]:
        place = placed.sources.place(site.source.path, site.line)._asdict() if site else {}
        return {field: value for field, value in place.items() if value is not None}

    explained = [
        {
            "name": op.name,
            "op": op.node.op,
            "device": op.device and str(op.device),
            "steps": [{"message": text, **located(site)} for text, site in explain(survey, op).steps],
        }
        for op in _distinct(_find_ops(survey, name))
    ]
    return dumps({"version": 1, "ops": explained})


def _distinct(found: list[PlacedOp]) -> list[PlacedOp]:
    """Eager ops share names, and a loop makes the same op many times."""
    return list({(op.name, op.node.stack, op.device): op for op in found}.values())


def _as_text(explanation: Explanation, sources: Sources, style: Style) -> str:
    steps = explanation.steps
    places = [printable(str(sources.place(site.source.path, site.line))) if site else "" for _, site in steps]
    widest = max(map(width, places))
    lines = [
        f"  {style.paint(place, 'frame')}{' ' * (widest - width(place))}  {printable(step.text)}"
        for place, step in zip(places, steps, strict=True)
    ]
    return "\n".join([style.paint(printable(explanation.title), "strong"), *lines])


def _find_ops(survey: Survey, name: str) -> list[PlacedOp]:
    """By an op's or a tensor's name; else by the Python name it is given; else by the end of its name."""
    every = list(survey.ops())
    wanted = re.sub(r":[0-9]+$", "", name.strip()).removeprefix("^")
    tests: list[Callable[[PlacedOp], bool]] = [
        lambda op: op.name == wanted,
        lambda op: wanted in python_names(op.node.stack) and ops.makes_resource(op.node),
        lambda op: op.name.endswith(f"/{wanted}"),
    ]
    for test in tests:
        if found := list(filter(test, every)):
            return found
    if made := principal_ops([op for op in every if wanted in python_names(op.node.stack)]):
        return list({(op.node.stack, op.device): op for op in made}.values())
    raise _not_found(survey.placed, wanted, every)


def _not_found(placed: Placed, name: str, every: list[PlacedOp]) -> UsageError:
    message = f"no op is named `{name}`"
    names = list(dict.fromkeys(op.name for op in sorted(every, key=lambda op: op.node.internal)))
    by_ending = {each.rpartition("/")[2]: each for each in reversed(names)}
    near = [
        *get_close_matches(name, names, n=3),
        *(by_ending[ending] for ending in get_close_matches(name, by_ending, n=2)),
        *(each for each in names if name.lower() in each.lower()),
    ]
    if near:
        listed = ", ".join(f"`{each}`" for each in list(dict.fromkeys(near))[:_MOST_SUGGESTED])
        message += f"; did you mean {listed}?"
    elif every:
        message += "; `placelint place --show ops` lists the names"
    else:
        message += ": run as a program, the file makes no ops"
    omissions = (f"{placed.sources.place(path, line)}: {reason}" for path, line, reason in placed.incomplete)
    return UsageError("\n".join([message, *omissions]))

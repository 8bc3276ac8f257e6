"""How far each program was followed, and its blind spots, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from placelint.messages.blind_spots import BlindSpot, Followed
from placelint.output.terminal import Style, counted, printable
from placelint.project.results import Result, Sources

_MOST_GROUPS = 3
_MOST_IN_A_GROUP = 3


def _how_far(followed: Followed | None, sources: Sources) -> str:
    if followed is None:
        return "not followed to any op"
    goal = {"unrun": "a graph that is run nowhere in sight", "eager": "its last eager op"}.get(followed.kind)
    goal = goal or (f"`{followed.call}`" if followed.call else f"a {followed.kind}'s run")
    return f"followed to {goal} ({sources.place(followed.path, followed.line)})"


def _groups(result: Result, style: Style) -> Iterator[tuple[str, Sequence[BlindSpot]]]:
    """Each heading with its blind spots. One that several programs share is listed once, unless verbose."""
    sources = result.sources
    seen: set[BlindSpot] = set()
    # What was followed some way has more to say than what was not followed at all.
    for program, sight in sorted(result.sight.items(), key=lambda pair: pair[1].followed is None):
        spots = [spot for spot in sight.blind_spots if style.verbose or spot not in seen]
        seen.update(spots)
        heading = f"{sources.place(program.path, 1).path}: {_how_far(sight.followed, sources)}"
        if spots:
            yield f"{heading}, {counted(len(sight.blind_spots), 'blind spot')}:", spots
        elif style.verbose:
            yield f"{heading}.", ()
    if spots := [spot for spot in result.coverage.blind_spots if spot not in seen]:
        yield f"Outside programs, {counted(len(spots), 'blind spot')}:", spots


def blind_spot_lines(result: Result, style: Style) -> Iterator[str]:
    shown: set[BlindSpot] = set()
    for heading, spots in list(_groups(result, style))[: None if style.verbose else _MOST_GROUPS]:
        yield style.paint(printable(heading), "strong")
        listed = spots if style.verbose else spots[:_MOST_IN_A_GROUP]
        shown.update(listed)
        for spot, following in zip(listed, (*listed[1:], None), strict=False):
            yield printable(f"  {result.sources.place(spot.path, spot.line)}  {spot.reason}")
            if following is None or following.help != spot.help:
                yield f"    {style.paint('help:', 'strong')} {printable(spot.help)}"
    if left := len(result.blind_spots) - len(shown):
        yield f"--verbose lists {counted(left, 'more blind spot')}."


def concise_lines(result: Result, style: Style) -> Iterator[str]:
    """One line each, with the same cap."""
    spots = result.blind_spots
    listed = spots if style.verbose else spots[: _MOST_GROUPS * _MOST_IN_A_GROUP]
    for path, line, reason, _ in listed:
        text = printable(f"{result.sources.place(path, line)}: {reason}")
        yield f"{style.paint('blind spot:', 'warning')} {text}"
    if len(listed) < len(spots):
        yield f"--verbose lists {counted(len(spots) - len(listed), 'more blind spot')}."

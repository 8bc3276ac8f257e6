"""The text of a hover, as Markdown or plain. Either way, what the user wrote stays text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, NamedTuple

from placelint.output.terminal import printable

_SPECIAL: Final = re.compile(r"[\\`*_\[\]<>&~]")


class Markup(NamedTuple):
    text: Callable[[str], str]
    title: Callable[[str], str]
    link: Callable[[str, str], str]  # From the label and the target.


def _literal(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _escaped(text: str) -> str:
    """Markdown in which only the backquoted names are marked up."""
    pieces = re.split("(`[^`]+`)", printable(text))
    return "".join(piece if index % 2 else _literal(piece) for index, piece in enumerate(pieces))


MARKDOWN: Final = Markup(
    text=_escaped,
    title=lambda text: f"**{_escaped(text)}**",
    link=lambda label, target: f"[{_literal(printable(label))}]({target})",
)
PLAIN: Final = Markup(text=printable, title=printable, link=lambda label, _: f"({printable(label)})")

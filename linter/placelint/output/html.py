"""A program's findings and placement as one page, which needs nothing else to display."""

from __future__ import annotations

import json
from html import escape
from importlib.resources import files
from string import Template

from placelint.output.html_data import page_data
from placelint.output.terminal import printable
from placelint.project.results import Result
from placelint.project.schedule.placing import Placed

_SCRIPTS = ("elements", "keyboard", "findings", "variables", "board", "search", "panel", "page")


def render(placed: Placed, result: Result) -> str:
    """`result` is the check of the same file, with its fixes."""

    def asset(name: str) -> str:
        return (files(__package__) / "html_assets" / name).read_text(encoding="utf-8")

    # With no `<` in it, nothing from the user's source can end the script that holds it.
    data = json.dumps(page_data(placed, result), separators=(",", ":")).replace("<", "\\u003c")
    title = escape(printable(placed.sources.place(placed.path, 1).path))
    return Template(asset("page.html")).substitute(
        title=title.encode("ascii", "xmlcharrefreplace").decode(),
        style=asset("page.css"),
        script="\n".join(asset(f"{name}.js") for name in _SCRIPTS),
        data=data,
    )

"""The output formats by name. Each is a function in this package, imported only when it is chosen."""

from __future__ import annotations

from importlib import import_module
from typing import Final

from placelint.output.terminal import Style

# A function here takes a Result and a Style, and returns the text.
CHECK_FORMATS: Final = {
    "text": "text:render",
    "full": "text:render",  # As ruff calls it.
    "concise": "concise:render",
    "json": "json:render",
    "github": "github:render",
    "gitlab": "gitlab:render",
    "sarif": "sarif:render",
}


def render(renderer: str, subject: object, style: Style) -> str:
    module, function = renderer.split(":")
    text: str = getattr(import_module(f"{__package__}.{module}"), function)(subject, style)
    return text

"""Faults in what the user asked for."""

from __future__ import annotations

from collections.abc import Iterable

_MOST_CHOICES_SHOWN = 24


class UsageError(Exception):
    """A bad option, setting or path. The message is fit to show as it is."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UsageError:
    from difflib import get_close_matches

    choices = sorted(known)
    close = get_close_matches(name.lower(), choices, n=1)
    message = f"unknown {kind} `{name}`"
    if close:
        message += f"; did you mean `{close[0]}`?"
    elif not choices:
        message += f"; no {kind} is defined"
    elif len(choices) <= _MOST_CHOICES_SHOWN:
        message += f"; expected one of: {', '.join(choices)}"
    return UsageError(message)

"""Remembers answers that depend only on a file's text, for as long as that text is in use."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from placelint.source import Source

_Question = TypeVarTuple("_Question")
_Answer = TypeVar("_Answer")


def once_a_source(
    work_out: Callable[[Source, *_Question], _Answer],
) -> Callable[[Source, *_Question], _Answer]:
    """Unlike `functools.cache`, it does not keep alive each version of a file that an editor has sent."""
    answers: WeakKeyDictionary[Source, dict[tuple[*_Question], _Answer]] = WeakKeyDictionary()

    @wraps(work_out)
    def ask(source: Source, /, *question: *_Question) -> _Answer:
        known = answers.setdefault(source, {})
        if question not in known:
            known[question] = work_out(source, *question)
        return known[question]

    return ask

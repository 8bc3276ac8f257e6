"""Bounds the positions that a regular expression can try, from the tree that `re` parses it into."""

from __future__ import annotations

import math
from functools import lru_cache
from importlib import import_module
from itertools import groupby
from typing import NamedTuple

from placelint.interpreter.modelling import Value

MOST_WORK = 50_000_000


class _Choices(NamedTuple):
    """The ways in which a pattern can backtrack."""

    forks: int = 1  # Alternatives and optional parts, multiplied together.
    stretches: int = 0  # Repeats that share the subject between them.
    lengths: int = 1  # How many lengths each of those repeats can have, multiplied together.


def worst_case(parsed: Value, subject: str, *, is_anchored: bool) -> int:
    """The subject's length gives a quick bound. Its characters are read only if that one is too high."""
    work = _worst_case_for_length(parsed, len(subject))
    if work < MOST_WORK:
        return work
    forks, _, lengths = _choices(parsed, len(subject), subject)
    return forks * lengths * (1 if is_anchored else len(subject) + 1)


@lru_cache(maxsize=1024)
def _worst_case_for_length(parsed: Value, length: int) -> int:
    forks, stretches, _ = _choices(parsed, length, None)
    return forks * math.comb(length + stretches + 1, stretches + 1)


def _choices(parsed: Value, length: int, subject: str | None) -> _Choices:
    forks, stretches, lengths = _Choices()
    for operation, operand in parsed:
        name = operation.name
        if name.endswith("_REPEAT"):
            inner = _of_repeat(operand, length, subject)
        elif name in ("BRANCH", "GROUPREF_EXISTS"):
            bodies = operand[1] if name == "BRANCH" else operand[1:]
            arms = [_choices(body or (), length, subject) for body in bodies]
            inner = _Choices(
                sum(arm.forks for arm in arms),
                max(arm.stretches for arm in arms),
                max(arm.lengths for arm in arms),
            )
        elif name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT", "ATOMIC_GROUP"):
            has_own_flags = name == "SUBPATTERN" and any(operand[1:3])  # They change what a class matches.
            body = operand if name == "ATOMIC_GROUP" else operand[-1]
            inner = _choices(body, length, None if has_own_flags else subject)
        else:
            continue
        forks, lengths = min(forks * inner.forks, MOST_WORK), min(lengths * inner.lengths, MOST_WORK)
        stretches += inner.stretches
    return _Choices(forks, stretches, lengths)


def _of_repeat(repeat: Value, length: int, subject: str | None) -> _Choices:
    fewest, most, body = repeat
    inner = _choices(body, length, subject)
    if most == 1:
        return inner._replace(forks=inner.forks + 1 - fewest)
    if inner != _Choices() or not body.getwidth()[0]:
        passes = min(fewest + length, most, 64)
        return _Choices((inner.forks + inner.stretches + 1) ** passes, inner.stretches, MOST_WORK)
    if most == fewest:
        return inner
    is_one_character = len(body) == 1 and body[0][0].name in ("IN", "LITERAL", "NOT_LITERAL")
    return _Choices(1, 1, 1 + (_longest_run(body, subject) if subject and is_one_character else length))


def _longest_run(character_class: Value, subject: str) -> int:
    pattern = import_module("re._compiler").compile(character_class)
    runs = groupby(subject, key=lambda character: pattern.match(character) is not None)
    return max((len(list(run)) for matches, run in runs if matches), default=0)

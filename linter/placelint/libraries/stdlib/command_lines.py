"""Splits a known command line with the real `argparse` and `optparse`.

They only say which words go to which argument. The models apply the types and actions, which may be the
user's own code.
"""

from __future__ import annotations

import argparse
import optparse
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from placelint.interpreter.modelling import Value, current, is_vague


class Spelling(NamedTuple):
    """How one argument is written."""

    flags: Sequence[str]  # Empty for a positional argument.
    nargs: int | str | None


class MatchedArgument(NamedTuple):
    """One use of an argument."""

    position: int  # Of the argument, among those of its parser.
    flag: str | None
    words: list[str]


class Split(NamedTuple):
    """Each use of an argument in order, and the words that none takes."""

    matches: list[MatchedArgument]
    spare: list[str]


def known_words(words: list[Value]) -> list[str] | None:
    return words if all(isinstance(word, str) for word in words) and not is_vague(words) else None


def _as_list(taken: str | Sequence[str] | None) -> list[str]:
    return [] if taken is None else [taken] if isinstance(taken, str) else list(taken)


class _ArgumentParser(argparse.ArgumentParser):
    """Raises where the real one would print its usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


class _OptionParser(optparse.OptionParser):
    """Raises where the real one would print its usage and exit."""

    def error(self, msg: str) -> NoReturn:
        raise ValueError(msg)


def split_as_argparse(
    arguments: Sequence[Spelling], words: list[str], *, prefixes: str, abbreviates: bool, intermixed: bool
) -> Split | None:
    """None if the parser would refuse the words. Required arguments may be missing."""
    current().spend(4 * len(arguments) + len(words) * (len(words) + len(arguments)) // 20)
    matches: list[MatchedArgument] = []
    positions: dict[argparse.Action, int] = {}

    class Record(argparse.Action):
        def __call__(
            self, _parser: object, _into: object, taken: str | Sequence[str] | None, flag: str | None = None
        ) -> None:
            if flag is not None or _as_list(taken):
                matches.append(MatchedArgument(positions[self], flag, _as_list(taken)))

    parser = _ArgumentParser(
        "", prefix_chars=prefixes, allow_abbrev=abbreviates, conflict_handler="resolve", add_help=False
    )
    try:
        for position, (flags, nargs) in enumerate(arguments):
            action = parser.add_argument(*flags, dest=f"argument{position}", action=Record)
            # Set afterwards, since `add_argument` would make a usage text as long as `nargs`.
            action.nargs = min(nargs, len(words) + 1) if isinstance(nargs, int) else nargs
            action.required, positions[action] = False, position
        parse = parser.parse_known_intermixed_args if intermixed else parser.parse_known_args
        return Split(matches, parse(words)[1])
    except (TypeError, ValueError):
        return None


def split_as_optparse(options: Sequence[Spelling], words: list[str], *, interspersed: bool) -> Split | None:
    """None if the parser would refuse the words."""
    current().spend(4 * len(options) + len(words) * len(options) // 20)
    matches: list[MatchedArgument] = []

    def record(_option: object, flag: str, taken: str | Sequence[str] | None, _: object, at: int) -> None:
        matches.append(MatchedArgument(at, flag, _as_list(taken)))

    parser = _OptionParser(add_help_option=False, conflict_handler="resolve")
    parser.allow_interspersed_args = interspersed
    try:
        for position, (flags, nargs) in enumerate(options):
            count = nargs if isinstance(nargs, int) else 1
            parser.add_option(
                *flags,
                action="callback",
                callback=record,
                callback_args=(position,),
                type="string" if count else None,
                nargs=count or None,
            )
        return Split(matches, parser.parse_args(list(words))[1])
    except (optparse.OptParseError, TypeError, ValueError):
        return None

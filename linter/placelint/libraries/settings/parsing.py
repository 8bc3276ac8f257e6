"""From the text of a settings file to the program's values, within bounds."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from placelint.interpreter.modelling import NOTHING, Value, current, library_result
from placelint.libraries.stdlib.io import File, path_text
from placelint.source import HOLE

MOST_VALUES = 20_000  # In one document, with its aliases expanded.
# Anything longer in a file is data, such as a vocabulary or a list of examples.
_MOST_KEYS = 256
_MOST_ITEMS = 64
_MOST_TOP_LEVEL_ITEMS = 16


class TooLarge(ValueError):
    """A document that expands past the bounds."""


def text_of(source: Value) -> str | None:
    """The text of a string, of bytes or of an open file, if it is known."""
    if isinstance(source, File):
        return source.take_text_()
    if isinstance(source, bytes):
        return source.decode(errors="replace")
    return source if isinstance(source, str) else None


def text_at(path: Value) -> str | None:
    """The text of an open file, or of the file at a path."""
    return path.take_text_() if isinstance(path, File) else current().files.text(path_text(path))


def report_malformed(text: str, language: str, cause: object) -> bool:
    """Records a blind spot if the text is that of a file, and tells whether it is."""
    unit = current().files.opened.get(text)
    if unit is not None:
        reason = " ".join(str(cause).split())[:200].rstrip(".")
        current().lose_sight(
            f"`{unit.source.shown}` could not be read as {language}, so its settings are unknown: {reason}.",
            f"Correct `{unit.source.shown}`.",
        )
    return unit is not None


@lru_cache(maxsize=64)
def _parsed(parser: Callable[[str], object], text: str) -> object:
    """Each run reads the same files. The result is shared, so it is never handed to the program."""
    try:
        return parser(text)
    except RecursionError:
        return TooLarge("it is nested too deeply")
    except ValueError as error:
        return error.with_traceback(None)


def load(
    text: str | None,
    language: str,
    parser: Callable[[str], object],
    function: str,
    error: type[Exception] = ValueError,
) -> Value:
    """What the library's `function` returns for the text. The parser raises ValueError, and it `error`."""
    machine = current()
    if text is None or HOLE in text:
        machine.unseen_calls += 1  # It may raise.
    if text is None:
        return library_result(function)
    machine.spend(len(text) // 100)
    data = _parsed(parser, text)
    if not isinstance(data, ValueError):
        is_file = text in machine.files.opened
        if is_file and isinstance(data, list) and not 0 < len(data) <= _MOST_TOP_LEVEL_ITEMS:
            return library_result(function)
        return _as_value(data, function, is_file, {})
    if HOLE in text:
        return library_result(function)
    failure = error(str(data))
    if not isinstance(data, TooLarge) and machine.recovers_from(failure):
        machine.throw(failure)
    return library_result(function) if report_malformed(text, language, data) else machine.fail(failure)


def _as_value(data: object, function: str, is_file: bool, made: dict[int, Value]) -> Value:
    if not isinstance(data, dict | list | tuple):
        is_known = isinstance(data, str | int | float | None) and data != HOLE
        return data if is_known else library_result(function)
    if is_file and len(data) > (_MOST_KEYS if isinstance(data, dict) else _MOST_ITEMS):
        return library_result(function)
    value = made.get(id(data), NOTHING)
    if value is NOTHING:
        current().spend(1 + len(data) // 4)
        if isinstance(data, dict):
            value = {
                _as_value(key, function, is_file, made): _as_value(item, function, is_file, made)
                for key, item in data.items()
            }
        else:
            value = type(data)(_as_value(item, function, is_file, made) for item in data)
        made[id(data)] = current().created(value)
    return value

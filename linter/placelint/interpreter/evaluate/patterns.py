"""The `match` statement."""

from __future__ import annotations

from placelint.interpreter.evaluate.expressions import evaluate, test
from placelint.interpreter.objects import attributes, items, operators
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.iteration import unpack
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import NOTHING, Unknown, Value, is_open
from placelint.syntax.tree import Node

_MATCH_THEMSELVES = (bool, bytes, dict, float, frozenset, int, list, set, str, tuple)


def run_match(node: Node, frame: Frame) -> object:
    subject = evaluate(node[3], frame)
    for pattern, guard, block in node[4]:
        if _matches(pattern, subject, frame) and (guard is None or test(guard, frame) is not False):
            return frame.machine.execute(block, frame)
    return None


def _holds(verdict: Value, pattern: Node, frame: Frame) -> bool:
    frame.node = pattern
    return operators.holds(verdict)


def _bind(name: str | None, value: Value, frame: Frame) -> bool:
    if name is not None:
        frame.machine.store(frame.owner_of(name), name, value)
    return True


def _matches(pattern: Node, subject: Value, frame: Frame) -> bool:
    kind = pattern[0]
    if kind == "MatchValue":
        value = evaluate(pattern[3], frame)
        is_singleton = value is None or isinstance(value, bool)
        return _holds(operators.compare("is" if is_singleton else "==", subject, value), pattern, frame)
    if kind == "MatchAs":
        return (pattern[3] is None or _matches(pattern[3], subject, frame)) and _bind(
            pattern[4], subject, frame
        )
    if kind == "MatchStar":
        return _bind(pattern[3], subject, frame)
    if kind == "MatchOr":
        return any(_matches(option, subject, frame) for option in pattern[3])
    if kind == "MatchSequence":
        return _matches_sequence(pattern, subject, frame)
    if kind == "MatchMapping":
        return _matches_mapping(pattern, subject, frame)
    return _matches_class(pattern, subject, frame)


def _matches_sequence(pattern: Node, subject: Value, frame: Frame) -> bool:
    parts = pattern[3]
    star = next((index for index, part in enumerate(parts) if part[0] == "MatchStar"), None)
    if isinstance(subject, Unknown) or is_open(subject):
        fits: Value = Unknown("the length of a sequence")
    else:
        is_sequence = isinstance(subject, list | tuple)
        fits = is_sequence and (
            len(subject) == len(parts) if star is None else len(subject) >= len(parts) - 1
        )
    return _holds(fits, pattern, frame) and all(
        _matches(part, item, frame)
        for part, item in zip(parts, unpack(subject, len(parts), star), strict=True)
    )


def _matches_mapping(pattern: Node, subject: Value, frame: Frame) -> bool:
    if not isinstance(subject, dict | Unknown):
        return False
    keys = [evaluate(key, frame) for key, _ in pattern[3]]
    for key, (_, part) in zip(keys, pattern[3], strict=True):
        present = _holds(operators.contains(subject, key), pattern, frame)
        if not present or not _matches(part, items.get_item(subject, key), frame):
            return False
    if isinstance(subject, Unknown):
        return _bind(pattern[4], subject.derive("rest"), frame)
    return _bind(pattern[4], {key: value for key, value in subject.items() if key not in keys}, frame)


def _matches_class(pattern: Node, subject: Value, frame: Frame) -> bool:
    cls = evaluate(pattern[3], frame)
    if not _holds(call(frame.machine.builtins["isinstance"], subject, cls), pattern, frame):
        return False
    if isinstance(cls, type) and cls in _MATCH_THEMSELVES:
        return all(_matches(part, subject, frame) for part in pattern[4])
    names = attributes.find_attribute(cls, "__match_args__") if pattern[4] else ()
    if not isinstance(names, tuple):
        return all(_matches(part, Unknown("an attribute"), frame) for part in pattern[4])
    for name, part in [*zip(names, pattern[4], strict=False), *pattern[5]]:
        value = attributes.find_attribute(subject, name)
        if value is NOTHING or not _matches(part, value, frame):
            return False
    return True

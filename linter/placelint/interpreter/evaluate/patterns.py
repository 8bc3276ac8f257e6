"""The `match` statement."""

from __future__ import annotations

from placelint.interpreter.evaluate.expressions import evaluate, test
from placelint.interpreter.objects import attributes, items, operators
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.iteration import unpack
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import NOTHING, Unknown, Value, is_open
from placelint.syntax import tree

_MATCH_THEMSELVES = (bool, bytes, dict, float, frozenset, int, list, set, str, tuple)


def run_match(node: tree.Match, frame: Frame) -> object:
    subject = evaluate(node.subject, frame)
    for pattern, guard, block in node.cases:
        if _matches(pattern, subject, frame) and (guard is None or test(guard, frame) is not False):
            return frame.machine.execute(block, frame)
    return None


def _holds(verdict: Value, pattern: tree.Pattern, frame: Frame) -> bool:
    frame.node = pattern
    return operators.holds(verdict)


def _bind(name: str | None, value: Value, frame: Frame) -> bool:
    if name is not None:
        frame.machine.store(frame.owner_of(name), name, value)
    return True


def _matches(pattern: tree.Pattern, subject: Value, frame: Frame) -> bool:
    if isinstance(pattern, tree.MatchValue):
        value = evaluate(pattern.value, frame)
        is_singleton = value is None or isinstance(value, bool)
        return _holds(operators.compare("is" if is_singleton else "==", subject, value), pattern, frame)
    if isinstance(pattern, tree.MatchAs):
        return (pattern.pattern is None or _matches(pattern.pattern, subject, frame)) and _bind(
            pattern.name, subject, frame
        )
    if isinstance(pattern, tree.MatchStar):
        return _bind(pattern.name, subject, frame)
    if isinstance(pattern, tree.MatchOr):
        return any(_matches(option, subject, frame) for option in pattern.patterns)
    if isinstance(pattern, tree.MatchSequence):
        return _matches_sequence(pattern, subject, frame)
    if isinstance(pattern, tree.MatchMapping):
        return _matches_mapping(pattern, subject, frame)
    assert isinstance(pattern, tree.MatchClass)
    return _matches_class(pattern, subject, frame)


def _matches_sequence(pattern: tree.MatchSequence, subject: Value, frame: Frame) -> bool:
    parts = pattern.patterns
    star = next((index for index, part in enumerate(parts) if isinstance(part, tree.MatchStar)), None)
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


def _matches_mapping(pattern: tree.MatchMapping, subject: Value, frame: Frame) -> bool:
    if not isinstance(subject, dict | Unknown):
        return False
    keys = [evaluate(key, frame) for key, _ in pattern.pairs]
    for key, (_, part) in zip(keys, pattern.pairs, strict=True):
        present = _holds(operators.contains(subject, key), pattern, frame)
        if not present or not _matches(part, items.get_item(subject, key), frame):
            return False
    if isinstance(subject, Unknown):
        return _bind(pattern.rest, subject.derive("rest"), frame)
    return _bind(pattern.rest, {key: value for key, value in subject.items() if key not in keys}, frame)


def _matches_class(pattern: tree.MatchClass, subject: Value, frame: Frame) -> bool:
    cls = evaluate(pattern.cls, frame)
    if not _holds(call(frame.machine.builtins["isinstance"], subject, cls), pattern, frame):
        return False
    if isinstance(cls, type) and cls in _MATCH_THEMSELVES:
        return all(_matches(part, subject, frame) for part in pattern.patterns)
    names = attributes.find_attribute(cls, "__match_args__") if pattern.patterns else ()
    if not isinstance(names, tuple):
        return all(_matches(part, Unknown("an attribute"), frame) for part in pattern.patterns)
    for name, part in [*zip(names, pattern.patterns, strict=False), *pattern.keywords]:
        value = attributes.find_attribute(subject, name)
        if value is NOTHING or not _matches(part, value, frame):
            return False
    return True

"""`# placelint: ignore[rule]` and `# placelint: ignore-file[rule]` comments."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import Final, NamedTuple

from placelint.messages.findings import Finding, Span
from placelint.source import Source
from placelint.syntax.comments import comments

UNUSED_RULE: Final = "unused-ignore"
UNUSED_PAGE: Final = """An ignore comment that hides nothing.

The finding that it was written for is gone, or the comment misspells the rule. Left in place, it would
hide the next finding on that line.

    with tf.device("/cpu:0"):  # placelint: ignore[missing-device]
        total = tf.constant(0)

Remove the comment, or correct the name. A comment is not reported if its rule is turned off, or if the
analysis of its file was incomplete.
"""

_DIRECTIVE = re.compile(
    r"#[ \t]*+placelint[ \t]*+:[ \t]*+ignore(?P<file>-file)?+(?![\w-])"
    r"(?:[ \t]*+\[(?P<rules>[^\]#]*+)(?P<closed>\])?)?",
    re.IGNORECASE,
)


class Ignore(NamedTuple):
    span: Span
    rule: str | None  # None hides every rule.
    is_file_wide: bool
    is_alone: bool = True  # The comment names no other rule.


def read_ignores(source: Source) -> list[Ignore]:
    """One Ignore for each rule that a comment names. An empty or unclosed list names no real rule."""
    if "placelint" not in source.text.lower():
        return []
    ignores = []
    for offset, comment in comments(source.text):
        for found in _DIRECTIVE.finditer(comment):
            start, end = offset + found.start(), offset + found.end()
            span = Span(source.path, *source.position(start), *source.position(end))
            names: list[str | None] = [None]
            if found["rules"] is not None:
                listed = found["rules"].replace(",", " ").split() if found["closed"] else []
                names = list(dict.fromkeys(listed or [""]))
            ignores += [Ignore(span, name, bool(found["file"]), len(names) == 1) for name in names]
    return ignores


class Suppressor:
    """Applies ignore comments, and remembers which of them did something."""

    def __init__(self, source_of: Callable[[str], Source]) -> None:
        self._source_of = source_of
        self._ignores: dict[str, list[Ignore]] = {}
        self._used: set[Ignore] = set()

    def _in_file(self, path: str) -> list[Ignore]:
        if path not in self._ignores:
            self._ignores[path] = read_ignores(self._source_of(path))
        return self._ignores[path]

    def hides(self, finding: Finding) -> bool:
        matching = {
            ignore
            for span in (finding.span, *finding.related)
            for ignore in self._in_file(span.path)
            if ignore.rule in (None, finding.rule, finding.former_rule or None)
            and _covers(ignore, span, finding)
        }
        self._used |= matching
        return bool(matching)

    def unused(self, path: str, known: Collection[str], turned_off: Collection[str]) -> Iterator[Finding]:
        if any(ignore.is_file_wide and ignore.rule == UNUSED_RULE for ignore in self._in_file(path)):
            return
        kept = {ignore.span for ignore in self._in_file(path) if ignore.rule == UNUSED_RULE}
        for ignore in self._in_file(path):
            if ignore not in self._used and ignore.rule not in turned_off and ignore.span not in kept:
                yield _unused(ignore, known)


def _covers(ignore: Ignore, span: Span, finding: Finding) -> bool:
    if ignore.is_file_wide:
        return span.path == finding.span.path
    return ignore.span.line in (span.line, span.end_line)


def _unused(ignore: Ignore, known: Collection[str]) -> Finding:
    from difflib import get_close_matches

    advice = "remove the comment" if ignore.is_alone else f"remove `{ignore.rule}` from the comment"
    if ignore.rule is None:
        message = "this comment hides no finding"
    elif ignore.rule in known:
        message = f"there is no `{ignore.rule}` finding for this comment to hide"
    elif not ignore.rule:
        message, advice = "this comment names no rule", "write `ignore[rule-name]`"
    else:
        message = f"`{ignore.rule}` is not a rule"
        close = get_close_matches(ignore.rule, known, n=1)
        advice = f"did you mean `{close[0]}`?" if close else "`placelint rule` lists the rules"
    return Finding(UNUSED_RULE, "warning", message, ignore.span, advice)

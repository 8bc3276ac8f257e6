"""Follows the help of the failures that get no fix, with the edits in `advice.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.fixes.fixing import Case, copied, failing_cases


class Advice(NamedTuple):
    says: str
    case: str
    ways: list[list[list[str]]]


ADVICE = [
    Advice(**row) for row in tomllib.loads(Path(__file__).with_name("advice.toml").read_text())["advice"]
]


def has_an_example(help_text: str) -> bool:
    return any(re.search(advice.says, help_text) for advice in ADVICE)


def followed(advice: Advice, folder: Path) -> Iterator[Case]:
    """A copy of the case for each way to follow the advice."""
    original = next(case for case in failing_cases() if case.name == advice.case)
    for number, replacements in enumerate(advice.ways, 1):
        case = copied(original, folder / f"way-{number}")
        text = case.program.read_text()
        for old, new in replacements:
            if old not in text:
                raise ValueError(f"{case.name} does not hold {old!r}")
            text = text.replace(old, new)
        case.program.write_text(text)
        yield case._replace(name=f"{case.name}, advice {number}")

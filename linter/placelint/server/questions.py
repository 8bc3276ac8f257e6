"""What passes between the server and its worker. Lines and columns count code points from 1."""

from __future__ import annotations

import pickle
import struct
from collections.abc import Mapping
from typing import Final, NamedTuple, TypeAlias

from placelint.messages.blind_spots import BlindSpot
from placelint.messages.findings import Finding, Fix, Omission, Span
from placelint.project.config.options import Options

LENGTH: Final = struct.Struct("!I")


class Snapshot(NamedTuple):
    """The editor's state. `number` changes whenever an answer might."""

    number: int
    options: Options
    buffers: Mapping[str, str]


class Check(NamedTuple):
    snapshot: Snapshot
    path: str


class Checked(NamedTuple):
    findings: tuple[Finding, ...]
    incomplete: tuple[Omission, ...]
    programs: tuple[str, ...]  # Those that run the file.
    lines: Mapping[tuple[str, int], str]  # The text of each line that the above point at.
    blind_spots: tuple[BlindSpot, ...] = ()


class Hints(NamedTuple):
    snapshot: Snapshot
    path: str
    programs: tuple[str, ...]


class Hover(NamedTuple):
    snapshot: Snapshot
    path: str
    programs: tuple[str, ...]
    line: int
    column: int
    is_markdown: bool


class Prove(NamedTuple):
    snapshot: Snapshot
    path: str  # The file whose check gave the finding.
    finding: Finding | None  # None asks for all of the file's safe fixes, as one.


class Proved(NamedTuple):
    fixes: tuple[Fix, ...]
    lines: Mapping[tuple[str, int], str] = {}  # Those that the fixes edit in files that are not open.


class Refusal(NamedTuple):
    """Why there is no answer."""

    reason: str


Question: TypeAlias = Check | Hints | Hover | Prove
# Hints and hovers are spans, with their text as the message.
Answer: TypeAlias = Checked | list[Span] | Proved | Refusal


def packed(message: Question | Answer | None) -> bytes:
    """None withdraws the last question, which still gets an answer."""
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data

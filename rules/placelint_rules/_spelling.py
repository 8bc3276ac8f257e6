"""Repairs of misspelt device names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches

from placelint.graph.devices import DeviceName, parse_python, parse_runtime
from placelint.messages.diagnoses import Label
from placelint.source import HOLE, Site

_NUMBER = rf"([0-9]+|{HOLE})"
_TYPE = r"(?:^/?|/)(?:physical_device:|devices?[:/])?(cpu|gpu|cuda)"
_REPAIRS = [
    (re.compile(pattern, re.IGNORECASE), repair)
    for pattern, repair in (
        (rf"{_TYPE}s?[ _=/.;:]*{_NUMBER}$", r"/\1:\2"),
        (rf"{_TYPE}:?$", r"/\1:0"),
        (r"/cuda:", "/gpu:"),
        (rf"(?:^/?|/)task[ _=/]*{_NUMBER}", r"/task:\1"),
        (rf"(?:^/?|/)replica[ _=/]*{_NUMBER}", r"/replica:\1"),
        (r"(?<=[^/])(task|replica|device|gpu|cpu):(?<!:gpu:)(?<!:cpu:)(?<!_gpu:)(?<!_cpu:)", r"/\1:"),
        (r"[,; ]/", "/"),
        (r"^(?!/)", "/"),
        (r"//+", "/"),
        (r"(?<=.)/$", ""),
    )
]


def repaired(text: str) -> str | None:
    """The valid name that a malformed one plainly stands for."""
    mended = text.strip()
    for pattern, repair in _REPAIRS:
        mended = pattern.sub(repair, mended)
    is_valid = parse_python(mended) is not None and parse_runtime(mended) is not None
    return mended if is_valid and mended not in (text, "/") else None


def respelt(text: str, wanted: DeviceName, available: Sequence[DeviceName]) -> str | None:
    """`text` with an absent job or device type changed to the present one that it nearly spells."""
    for label, word, present in (
        ("job:", wanted.job, {device.job for device in available}),
        ("device:", wanted.type, {device.type for device in available}),
    ):
        if word is None or word in present or word in ("CPU", "GPU", "TPU") or label + word not in text:
            continue
        spellings = {name.lower(): name for name in present if name}
        close = [name for name in spellings if sorted(name) == sorted(word.lower())]
        close = close or get_close_matches(word.lower(), spellings, cutoff=0.8)
        if len(close) == 1:
            return text.replace(label + word, label + spellings[close[0]])
    return None


def literal_edit(call: Site, old: str, new: str) -> list[Label]:
    """Changes `old` to `new`, if the call's one argument is that literal."""
    found = re.search(rf"""\(\s*(?:\w+\s*=\s*)?(["'])({re.escape(old)})\1\s*,?\s*\)$""", call.text)
    if found is None:
        return []
    return [Label(Site(call.source, call.start + found.start(2), call.start + found.end(2)), new)]

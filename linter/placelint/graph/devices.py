"""Device names: parsing, merging and matching."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final, NamedTuple

from placelint.graph.placer_rules import PLACER_RULES

# A field that the analysis could not work out. It may hold any value, or be unset.
UNKNOWN: Final = "?"
WILDCARD: Final = "*"
# Marks a stretch of a device text that the analysis could not work out.
HOLE: Final = "\ufffc"


class DeviceName(NamedTuple):
    """A full or partial device name. A field is None if unset, or UNKNOWN."""

    job: str | None = None
    replica: int | str | None = None
    task: int | str | None = None
    type: str | None = None
    id: int | str | None = None

    def __str__(self) -> str:
        if self.type is None:
            return self._address
        return f"{self._address}/device:{self.type}:{'*' if self.id is None else self.id}"

    @property
    def _address(self) -> str:
        fields = zip(("job", "replica", "task"), self, strict=False)
        return "".join(f"/{label}:{value}" for label, value in fields if value is not None)

    @property
    def short(self) -> str:
        """The name for a message, without the parts that every device of one machine shares."""
        shown = self._replace(replica=self.replica or None)
        if self.job == "localhost" and not self.task:
            shown = shown._replace(job=None, task=None)
        if self.type is not None and self.job == self.task == UNKNOWN:
            shown = shown._replace(job=None, replica=None, task=None)
        if self.type is None:
            return shown._address or self._address
        device = self.type if self.id is None else f"{self.type}:{self.id}"
        return f"{shown._address}/{device}" if shown._address else device

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self

    def overlay(self, inner: DeviceName) -> DeviceName:
        """The device under a scope `inner` that is nested in this one."""
        if inner == UNSET or self == UNSET:
            return self if inner == UNSET else inner
        return _overlaid(self, inner)

    def matches(self, device: DeviceName) -> bool:
        """Whether the two names agree on every field that both are known to set."""
        return _agree(self, device)


@lru_cache(maxsize=8192)
def _overlaid(outer: DeviceName, inner: DeviceName) -> DeviceName:
    return DeviceName._make(old if new is None else new for old, new in zip(outer, inner, strict=True))


@lru_cache(maxsize=8192)
def _agree(a: DeviceName, b: DeviceName) -> bool:
    return all(x == y or x in (None, UNKNOWN) or y in (None, UNKNOWN) for x, y in zip(a, b, strict=True))


UNSET: Final = DeviceName()
ANYWHERE: Final = DeviceName(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN)

_Fields = dict[str, int | str | None]
_OPEN = "open"  # Among fields, marks that a hole may have set those that are missing.
# XPU, NPU, HPU and their like, and the other types that vendors' plug-ins register.
_PLUGIN_TYPE = re.compile("(?![CGT]PU)[A-Z]PU|DML|GCU|MLU|MUSA|SYCL|VE")
_HOLES = re.compile(f"{HOLE}+")
_EVER_BARE = dict.fromkeys(kind for rules in PLACER_RULES.values() for kind in rules.bare_device_types)
_WORD = rf"[A-Za-z][A-Za-z0-9_]*|[*?{HOLE}]"
_NUMBER = rf"[0-9]{{1,19}}|[*?{HOLE}]"
_RUNTIME_PARTS = [
    re.compile(pattern)
    for pattern in (
        rf"job:(?P<job>{_WORD})",
        rf"replica:(?P<replica>{_NUMBER})",
        rf"task:(?P<task>{_NUMBER})",
        rf"device:(?P<type>{_WORD})(?::(?P<id>{_NUMBER}))?",
        rf"(?P<type>cpu|gpu|CPU|GPU):(?P<id>{_NUMBER})",
    )
]


def is_plugin_type(kind: str) -> bool:
    """Whether the name is of the kind that a PluggableDevice registers, and not a misspelling."""
    return _PLUGIN_TYPE.fullmatch(kind) is not None


@lru_cache(maxsize=4096)
def parse_python(
    text: str, version: str = "2.22", plugins: tuple[str, ...] | None = None
) -> DeviceName | None:
    """What `DeviceSpec.from_string` makes of `text`, or None where it raises.

    `plugins` are the types that the machine's plug-ins add; None is any machine. A job or type of "*" is
    kept, as Python keeps it: it replaces an outer scope's, and only the runtime takes it for unset.
    """
    fields: _Fields = {}
    for part in _HOLES.sub(HOLE, text).split("/"):
        found = _python_part(part, version, plugins)
        if found is None and HOLE in part:
            head = part.partition(HOLE)[0]
            found = _open_part(head, [_python_part(whole, version, plugins) for whole in _completions(head)])
        if found is None or (_known_type(found) and _known_type(fields)):
            return None
        fields |= found
    return _finish(fields)


@lru_cache(maxsize=4096)
def parse_runtime(text: str) -> DeviceName | None:
    """What the runtime's `ParseFullName` makes of `text`, or None where it fails."""
    if text in ("", "/"):
        return UNSET
    first, *parts = _HOLES.sub(HOLE, text).split("/")
    if first and not first.startswith(HOLE):
        return None
    fields: _Fields = {_OPEN: True} if first else {}
    for part in parts:
        found = _runtime_part(part)
        if found is None and HOLE in part:
            head = part.partition(HOLE)[0]
            found = _open_part(head, [_runtime_part(whole) for whole in _completions(head)])
        if found is None:
            return None
        fields |= found
    return _finish(fields)


def _is_bare_type(kind: str, version: str, plugins: tuple[str, ...] | None) -> bool:
    rules = PLACER_RULES[version]
    is_plugged_in = is_plugin_type(kind) if plugins is None else kind in plugins
    return kind in rules.bare_device_types or (rules.has_plugin_devices and is_plugged_in)


def _python_part(part: str, version: str, plugins: tuple[str, ...] | None) -> _Fields | None:
    label, *values = part.split(":")
    if any(HOLE in value and value != HOLE for value in values):
        return None
    try:
        match label, values:
            case "", _ if HOLE not in part:
                return {}
            case "job", [job]:
                return {"job": UNKNOWN if job == HOLE else job}
            case "replica" | "task", [number]:
                return {label: UNKNOWN if number == HOLE else int(number)}
            case "device", [kind] if kind == HOLE:
                return {"type": UNKNOWN, "id": UNKNOWN}
            case "device", [kind, number]:
                kind = {"cpu": "CPU", "gpu": "GPU", HOLE: UNKNOWN}.get(kind, kind)
                return {"type": kind, "id": _index(number)}
            case _, [] | [_] if _is_bare_type(label.upper(), version, plugins):
                return {"type": label.upper(), "id": _index(values[0]) if values else None}
    except ValueError:
        pass
    return None


def _runtime_part(part: str) -> _Fields | None:
    found = next(filter(None, (pattern.fullmatch(part) for pattern in _RUNTIME_PARTS)), None)
    if found is None:
        return None
    if part == f"device:{HOLE}":
        return {"type": UNKNOWN, "id": UNKNOWN}
    fields: _Fields = {}
    for field, value in found.groupdict(WILDCARD).items():
        if value in (HOLE, UNKNOWN):
            fields[field] = UNKNOWN
        elif value == WILDCARD or field not in ("job", "type"):
            fields[field] = _index(value)
        else:
            fields[field] = value.upper() if part.startswith(("cpu", "gpu")) else value
    return fields


def _index(text: str) -> int | str | None:
    return None if text == WILDCARD else UNKNOWN if text == HOLE else int(text)


def _completions(head: str) -> list[str]:
    """Whole parts that begin with `head`; if any such part is valid, one of these is."""
    examples = ["job:a", "replica:0", "task:0", "device:A:0", *(f"{kind}:0" for kind in _EVER_BARE)]
    endings = [example[len(head) :] for example in examples if example.lower().startswith(head.lower())]
    return [head + ending for ending in ("", "0", "a", ":0", "A:0", *endings, *map(str.lower, endings))]


def _open_part(head: str, readings: list[_Fields | None]) -> _Fields | None:
    """The fields of a part whose hole, after `head`, may run on into further fields."""
    valid = [reading for reading in readings if reading is not None]
    if not valid:
        return None
    fields: _Fields = {_OPEN: True}
    if head.count(":") == (2 if head.startswith("device") else 1):
        fields |= {field: value if field == "type" else UNKNOWN for field, value in valid[0].items()}
    return fields


def _known_type(fields: _Fields) -> bool:
    return bool(fields.get("type", UNKNOWN) != UNKNOWN)


def _finish(fields: _Fields) -> DeviceName:
    missing = UNKNOWN if _OPEN in fields else None
    return DeviceName._make(fields.get(label, missing) for label in DeviceName._fields)

"""What real Keras was seen to do for each class, as `tools/catalog/keras_records.py` wrote it down.

A record lists facts: a weight, a slot, an op. Each may need one of the constructor's options to have some
value, and may be taken away by others. An option whose value is unknown leaves its facts in doubt.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypedDict, cast

from placelint.interpreter.modelling import NOTHING, Unknown, Value
from placelint.tensorflow.catalog.store import Store

_Choice: TypeAlias = str | float | None
_Field: TypeAlias = str | bool | list[list[str]]
_Setting: TypeAlias = tuple[str, _Choice]
_UNKNOWN = "?"
# These options choose no op, whatever their value.
_NEUTRAL = re.compile(
    r"name|dtype|trainable|vocabulary|return_sequences|go_backwards|unit_forget_bias"
    r"|.*_(initializer|regularizer|constraint|token)"
)


class _Record(TypedDict):
    """One class, as it is stored."""

    tried: dict[str, list[_Choice]]  # The values that each option was given. The first is the usual one.
    facts: list[tuple[list[_Field], _Setting | None, list[_Setting]]]  # Each, what it needs, what removes it.


class RecordedWeight(NamedTuple):
    """A variable of a layer or a metric."""

    stage: str  # "constructor" or "build".
    path: str  # Its name, after any name scopes inside its owner's.
    dtype: str  # "float32" stands for the owner's own.
    trainable: bool
    attribute: str  # Empty if the owner has none for it.
    is_read: bool  # By a call.


class RecordedOp(NamedTuple):
    """An op that the CPU, the GPU or XLA lacks, or that has its channels first."""

    stage: str  # "inference", "training" or "gradient".
    op: str
    attrs: list[list[str]]
    uses_table: bool


class Facts(NamedTuple):
    """What holds for one object, by kind of fact."""

    sure: Mapping[str, list[list[_Field]]]
    doubtful: frozenset[str]  # The kinds of which there may be more.
    is_own: bool  # The record is of the object's own class, and not of a base.
    has_lost_ops: bool = False  # An op that the class usually makes is in doubt.

    def names(self, kind: str) -> list[str]:
        """The facts of a kind that has one field, such as an optimizer's slots."""
        return [str(fields[0]) for fields in self.sure.get(kind, ())]

    def weights(self) -> list[RecordedWeight]:
        return [RecordedWeight._make(fields) for fields in self.sure.get("weight", ())]

    def ops(self, *stages: str) -> list[RecordedOp]:
        return [RecordedOp._make(fields) for fields in self.sure.get("op", ()) if fields[0] in stages]


NO_FACTS = Facts({}, frozenset(), is_own=False)


@cache
def _store(version: str) -> Store:
    return Store((Path(__file__).with_name("records") / f"tensorflow-{version}.records").read_bytes())


@cache
def _record(version: str, target: str) -> _Record | None:
    return cast("_Record | None", _store(version).get("class", target))


def facts_for(
    version: str, bases: Sequence[str], options: Mapping[str, Value], defaults: Mapping[str, Value]
) -> Facts:
    """The facts of the first of those classes that has a record, given its constructor's arguments."""
    for target in bases:
        if (record := _record(version, target)) is not None:
            tried = record["tried"]
            choices = tuple((name, _choice(name, options.get(name, NOTHING), tried[name])) for name in tried)
            is_untried = any(
                _is_another_mode(name, value, defaults.get(name))
                for name, value in options.items()
                if name not in tried and name in defaults
            )
            return _facts(version, target, choices, is_untried)._replace(is_own=target == bases[0])
    return NO_FACTS


def _is_another_mode(name: str, value: Value, default: Value) -> bool:
    """Whether an option that was never varied may choose other ops. Sizes and factors do not."""
    if not (isinstance(default, str | bool) or isinstance(value, str | bool)) or _NEUTRAL.fullmatch(name):
        return False
    return not isinstance(value, str | bool) or value != default


def _choice(name: str, value: Value, tried: Sequence[_Choice]) -> _Choice:
    """The value that was tried and that acts as this one does."""
    usual = tried[0]
    if value is NOTHING:
        return usual
    if isinstance(usual, bool):
        # A switch that is usually on, such as `use_bias`, is followed both ways.
        is_decided = value is None or isinstance(value, int) or (usual and isinstance(value, Unknown))
        return bool(value) if is_decided else _UNKNOWN
    if type(value) in (list, tuple) and value and all(type(each) is int for each in value):
        value = max(value)
    if value is not None and not isinstance(value, str | int | float):
        return _UNKNOWN
    plain: _Choice = value.lower() if isinstance(value, str) else value
    if plain in tried:
        return plain
    if isinstance(plain, int | float):
        largest = max((each for each in tried if isinstance(each, int | float)), default=0)
        return largest if plain > 0 and largest > 0 else _UNKNOWN
    is_like_last = isinstance(plain, str) and plain.isidentifier() and name.endswith(("activation", "_axes"))
    return tried[-1] if is_like_last else _UNKNOWN


@cache
def _facts(version: str, target: str, settings: tuple[_Setting, ...], is_untried: bool) -> Facts:
    record, chosen = _record(version, target), dict(settings)
    assert record is not None
    sure: dict[str, list[list[_Field]]] = {}
    doubtful, has_lost_ops = set(), False
    for (kind, *fields), needs, removers in record["facts"]:
        if needs and chosen[needs[0]] not in (needs[1], _UNKNOWN):
            continue
        if any(chosen[name] == value for name, value in removers):
            continue
        deciders = [name for name, _ in (*removers, *([needs] if needs else []))]
        if any(chosen[name] == _UNKNOWN for name in deciders) or (is_untried and kind == "op"):
            doubtful.add(str(kind))
            has_lost_ops |= kind == "op" and not needs and fields[0] != "gradient"
        elif fields not in sure.setdefault(str(kind), []):
            sure[str(kind)].append(fields)
    # The ops of a very large layer are not recorded.
    return Facts(sure, frozenset(doubtful), is_own=True, has_lost_ops=has_lost_ops or "large" in sure)

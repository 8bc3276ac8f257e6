"""`absl.testing.flagsaver`, which overrides flags for a block or a function and then restores them all."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Declined,
    Model,
    Setting,
    Unknown,
    Value,
    collect,
    current,
    forget_attributes,
    is_vague,
)
from placelint.libraries.absl.flag_values import Flag, FlagValues
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.stdlib.mock import Patch


class SavedFlags(Model):
    """What `save_flag_values` returns."""

    def __init__(self, flag_values: Value) -> None:
        if not isinstance(flag_values, FlagValues):
            raise Declined("the flags are unknown")
        current().spend(len(flag_values._flags))
        self._states = [(flag, flag._save()) for flag in flag_values._flags.values()]

    def _restore(self) -> None:
        for flag, state in self._states:
            flag._restore(state)


def _saver(flags: FlagValues, parses: bool, /, *pairs: Value, **named: Value) -> Value:
    def install() -> tuple[None, Callable[[], None]]:
        flags._parse_if_needed()
        overrides = dict(named)
        for holder, *values in (collect(pair) for pair in pairs if not callable(pair) or is_vague(pair)):
            overrides[holder.name if isinstance(holder, Flag) else ANY_KEYWORDS] = values and values[0]
        for name in overrides.keys() - flags._flags.keys() - {ANY_KEYWORDS}:
            flags._flags[name] = Flag(flags, name, Unknown(Setting("flag", name)), unchanged)
        saved = SavedFlags(flags)
        if ANY_KEYWORDS in overrides:
            del overrides[ANY_KEYWORDS]
            for flag in flags._flags.values():
                flag.value = flag._unknown
        for name, value in overrides.items():
            flag = flags._flags[name]
            if parses:
                flag.unparse()
                for word in value if isinstance(value, list | tuple) else [value]:
                    flag.parse(word)
            else:
                flag.value = value
        return None, saved._restore

    is_decorating = len(pairs) == 1 and callable(pairs[0]) and not is_vague(pairs[0])
    return Patch(install)(pairs[0]) if is_decorating else Patch(install)


def flagsaver_module(flags: FlagValues) -> LibraryModule:
    def restore(saved_flag_values: Value, flag_values: Value = flags) -> None:
        if isinstance(saved_flag_values, SavedFlags):
            saved_flag_values._restore()
        else:
            forget_attributes(flag_values)

    return LibraryModule(
        "absl.testing.flagsaver",
        {
            "flagsaver": lambda *pairs, **named: _saver(flags, False, *pairs, **named),
            "as_parsed": lambda *pairs, **named: _saver(flags, True, *pairs, **named),
            "save_flag_values": lambda flag_values=flags: SavedFlags(flag_values),
            "restore_flag_values": restore,
        },
    )

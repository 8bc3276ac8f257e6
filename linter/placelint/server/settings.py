"""The settings that an editor can send. Each wins over the command line and the configuration file."""

from __future__ import annotations

from typing import Final, NamedTuple

from placelint.project.config.options import Options
from placelint.project.errors import UsageError, unknown_name

SECTION: Final = "placelint"

_TEXT, _LIST, _SWITCH = "a string", "a list of strings", "true or false"
_KINDS: Final = {
    "devices": (_TEXT,),
    "tensorflow": (_TEXT,),
    "python": (_TEXT,),
    "args": (_TEXT, _LIST),
    "profiles": (_LIST,),
    "entries": (_LIST,),
    "select": (_LIST,),
    "extend-select": (_LIST,),
    "ignore": (_LIST,),
    "exclude": (_LIST,),
    "config": (_TEXT,),
    "isolated": (_SWITCH,),
    "baseline": (_TEXT,),
}
_DEBOUNCE = "debounce"
_LONGEST_DEBOUNCE = 10_000


class EditorSettings(NamedTuple):
    options: Options
    debounce: float = 0.1  # Seconds from the last edit to its check.

    def updated(self, sent: object) -> EditorSettings:
        """Raises UsageError. Editors differ in how they wrap the table, and send an empty one as a list."""
        sent = _unwrapped(sent)
        if isinstance(sent, dict) and SECTION in sent:
            sent = sent[SECTION]
        elif isinstance(sent, dict):  # No setting is a table, so those are other tools'.
            sent = {key: value for key, value in sent.items() if not isinstance(value, dict)}
        sent = sent or {}
        if not isinstance(sent, dict):
            raise UsageError("the settings must be a table")
        given = {key.replace("_", "-"): value for key, value in sent.items() if value is not None}
        debounce = given.pop(_DEBOUNCE, self.debounce * 1000)
        if type(debounce) not in (int, float) or not 0 <= debounce <= _LONGEST_DEBOUNCE:
            raise UsageError(f"`{_DEBOUNCE}` must be a number of milliseconds, up to {_LONGEST_DEBOUNCE}")
        for key, value in given.items():
            if key not in _KINDS:
                raise unknown_name("setting", key, [*_KINDS, _DEBOUNCE])
            if _kind_of(value) not in _KINDS[key]:
                raise UsageError(f"`{key}` must be {' or '.join(_KINDS[key])}")
        fields = {key.replace("-", "_"): value for key, value in given.items()}
        return EditorSettings(self.options._replace(**fields), debounce / 1000)


def own_settings(sent: object) -> object:
    """Our part of a change of configuration, in which an editor may send every tool's. None if absent."""
    sent = _unwrapped(sent)
    if not isinstance(sent, dict):
        return None
    if SECTION in sent:
        return {SECTION: sent[SECTION]}
    own = {
        name: value
        for key, value in sent.items()
        if (name := key.removeprefix(f"{SECTION}.").replace("_", "-")) in (*_KINDS, _DEBOUNCE)
        and not isinstance(value, dict)
    }
    return own if own or not sent else None


def _unwrapped(sent: object) -> object:
    return sent["settings"] if isinstance(sent, dict) and "settings" in sent else sent


def _kind_of(value: object) -> str | None:
    if isinstance(value, list):
        return _LIST if all(isinstance(item, str) for item in value) else None
    return {str: _TEXT, bool: _SWITCH}.get(type(value))

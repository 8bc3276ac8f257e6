"""Private. Which files hold a program's settings, and how much of them is read."""

from typing import Final

SETTINGS_SUFFIXES: Final = (
    *(".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".config", ".gin", ".env"),
    *(".pbtxt", ".prototxt", ".textproto", ".flags", ".args"),
)
MOST_SETTINGS_BYTES: Final = 256 * 1024


def is_settings_file(path: str) -> bool:
    return path.lower().endswith(SETTINGS_SUFFIXES)

"""The files that a call which is not followed may have written. Their text is unknown from then on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from placelint.interpreter.modelling import Imported, Origin, Value, current
from placelint.libraries.stdlib.io import PathLike, path_text
from placelint.settings_files import is_settings_file
from placelint.source import HOLE

_COPIERS = ("shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree", "shutil.move")
_MOVERS = ("os.rename", "os.replace", "os.symlink", "os.link", "urllib.request.urlretrieve")
_SHELLS = ("os.system", "os.popen", "subprocess", "commands")
_COMMAND_STARTERS = {"system", "popen", "run", "call", "check_call", "check_output", "Popen", "getoutput"}
_HARMLESS_COMMAND = re.compile(
    r"\s*(nvidia-smi|nvcc|mkdir|ls|hostname|uname|lscpu|free|which|git (rev-parse|describe|log|status))\b"
)
# A name only leads to forgetting here, and nothing can rest on having forgotten.
_SOUNDS_LIKE_A_WRITE = re.compile(
    r"save|dump|write|copy|download|export|rename|^to_(json|yaml)", re.IGNORECASE
)


def may_write(callee: Origin) -> bool:
    return _may_write(callee.import_path, callee.last_name)


@lru_cache(maxsize=4096)
def _may_write(import_path: str | None, name: str) -> bool:
    is_listed = import_path is not None and Imported(import_path).is_within(*_COPIERS, *_MOVERS, *_SHELLS)
    return is_listed or _SOUNDS_LIKE_A_WRITE.search(name) is not None


def note_writes(callee: Origin, arguments: Sequence[Value]) -> None:
    if not arguments or not may_write(callee):
        return
    files = current().files
    if callee.is_within(*_COPIERS, *_MOVERS):
        if len(arguments) > 1:
            files.note_write(path_text(arguments[1]))
    elif callee.is_within(*_SHELLS):
        if callee.last_name in _COMMAND_STARTERS and not _is_harmless(arguments[0]):
            files.note_write(HOLE)
    else:
        for argument in arguments:
            if isinstance(argument, str | PathLike) and is_settings_file(path_text(argument)):
                files.note_write(path_text(argument))


def _is_harmless(command: Value) -> bool:
    text = " ".join(map(path_text, command[:8])) if isinstance(command, list | tuple) else path_text(command)
    return _HARMLESS_COMMAND.match(text) is not None and not re.search(r"[;&]", text)

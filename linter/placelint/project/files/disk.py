"""Paths, and careful reads and writes."""

from __future__ import annotations

import codecs
import errno
import io
import os
import stat
import sys
from contextlib import suppress

from placelint.project.errors import UsageError

_MAX_MEGABYTES = 256  # A notebook with its pictures can be far larger than the code in it.


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, folder: str) -> str:
    """The path from `folder`, with forward slashes, or the whole path if it lies elsewhere."""
    if is_within(path, folder):
        path = path[len(folder) :].lstrip(os.sep) or "."
    return path.replace(os.sep, "/")


def folders_up(folder: str, last: str | None = None) -> list[str]:
    """The folder and its parents, as far as `last` if that is one of them."""
    folders = [folder]
    while folder != last and (parent := os.path.dirname(folder)) != folder:
        folders.append(folder := parent)
    return folders


def read_bytes(path: str) -> bytes:
    """Raises OSError, and does not wait on a pipe or read without end from a device."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    if status.st_size > _MAX_MEGABYTES * 2**20:
        raise OSError(errno.EFBIG, f"larger than {_MAX_MEGABYTES} MB")
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Release 0.1.0 read settings that Windows had saved in its old code page, so they must still open."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("placelint.cp1252", _as_cp1252)


def decode_text(data: bytes) -> str:
    """Decodes a file that is not Python: UTF-8, or the UTF-16 and UTF-32 that pip and JSON also take."""
    from json import detect_encoding

    return io.TextIOWrapper(io.BytesIO(data), detect_encoding(data), errors="placelint.cp1252").read()


def read_text(path: str) -> str:
    try:
        return decode_text(read_bytes(path))
    except OSError as problem:
        raise UsageError(f"cannot read {path}: {problem.strerror}") from None


def read_text_if_any(path: str) -> str:
    try:
        return decode_text(read_bytes(path))
    except OSError:
        return ""


def write_atomically(path: str, data: bytes, like: os.stat_result | None = None) -> None:
    """A reader sees the old file or the new one, even if this process is killed. Raises OSError.

    The new file gets the permissions of `like`, and its owner where that is allowed.
    """
    partial = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if like is not None:
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(partial, like.st_uid, like.st_gid)
            os.chmod(partial, stat.S_IMODE(like.st_mode))
        os.replace(partial, path)
    except BaseException:
        with suppress(OSError):
            os.remove(partial)
        raise

"""Turns the bytes of a file, or an editor's buffer, into the text that a `Source` holds."""

from __future__ import annotations

import codecs
import re

from placelint.syntax.errors import Unparsable
from placelint.syntax.limits import check_size

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# A cookie counts on the second line only below a blank line or a comment.
_COOKIE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_EMACS_SUFFIX = re.compile(r"-(?:unix|dos|mac)$")


def decode(data: bytes) -> str:
    """Decodes by the byte-order mark, or else the coding cookie, or else as UTF-8."""
    check_size(len(data))
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if encoding is None:
        if b"\0" in data:
            raise Unparsable(1, "binary data")
        cookie = _COOKIE.match(data)
        encoding = _EMACS_SUFFIX.sub("", cookie[1].decode()) if cookie else "utf-8"
    try:
        return normalise(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise Unparsable(line, f"not valid {encoding} text ({error.reason})") from None
    except (LookupError, UnicodeError):
        raise Unparsable(1, f"unknown encoding {encoding!r}") from None


def normalise(text: str) -> str:
    """Drops a byte-order mark and turns every line ending into a newline."""
    check_size(len(text))
    if "\0" in text:
        raise Unparsable(1, "binary data")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

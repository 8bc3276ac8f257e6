"""Turns the bytes of a file, or an editor's buffer, into the text that a `Source` holds."""

from __future__ import annotations

import codecs
from tokenize import detect_encoding

from placelint.syntax.errors import Unparsable
from placelint.syntax.limits import check_size


def decode(data: bytes) -> str:
    """Decodes as Python does. Raises Unparsable for a file that Python rejects."""
    check_size(len(data))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        raise Unparsable(1, "saved as UTF-16 or UTF-32, which Python cannot run; save it as UTF-8")
    if b"\0" in data:
        raise Unparsable(1, "binary data")
    try:
        encoding = encoding_of(data)
        return normalise(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise Unparsable(line, f"not valid {encoding} text ({error.reason})") from None
    except SyntaxError as error:
        raise Unparsable(1, error.msg) from None
    except (LookupError, UnicodeError):
        raise Unparsable(1, f"unknown encoding: {encoding}") from None


def encoding_of(data: bytes) -> str:
    """By its byte-order mark or coding comment. Raises SyntaxError for a bad one."""
    # Unlike the compiler, `tokenize` wants the lines that hold a coding comment to be UTF-8 themselves.
    lines = (line.decode(errors="replace").encode() for line in data.splitlines(keepends=True))
    return detect_encoding(lines.__next__)[0]


def normalise(text: str) -> str:
    """Drops a byte-order mark and turns every line ending into a newline."""
    check_size(len(text))
    if "\0" in text:
        raise Unparsable(1, "binary data")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

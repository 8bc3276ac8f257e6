import pytest

from placelint.syntax.decoding import decode, normalise
from placelint.syntax.unit import Unparsable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_byte_order_marks(encoding):
    assert decode("\ufeffa = 'é'\r\n".encode(encoding)) == "a = 'é'\n"


@pytest.mark.parametrize(
    "header",
    ["# coding: latin-1\n", "#!python\r\n# -*- coding: latin-1-unix -*-\n", "\r# fileencoding=cp1252\r"],
)
def test_coding_cookies(header):
    assert decode(header.encode() + b"a = '\xe9'") == normalise(header) + "a = 'é'"


def test_line_endings():
    assert normalise("\ufeffa\r\nb\rc\n\f\u2028") == "a\nb\nc\n\f\u2028"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x7fELF\0\xff", "line 1: binary data"),
        (b"a\nb\n\xe9\n", "line 3: not valid utf-8 text"),
        (b"a\n# coding: latin-1\n'\xe9'", "line 3: not valid utf-8 text"),
        (b"# coding: klingon\n", "line 1: unknown encoding 'klingon'"),
        (b"# coding: hex\n", "line 1: unknown encoding 'hex'"),
    ],
)
def test_undecodable_data(data, message):
    with pytest.raises(Unparsable, match=message):
        decode(data)

import ast

import pytest

from placelint.syntax.decoding import decode, normalise
from placelint.syntax.unit import Unparsable


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_an_encoding_that_python_rejects_is_named(encoding):
    data = "\ufeffa = 'é'\r\n".encode(encoding)
    with pytest.raises((SyntaxError, ValueError)):
        compile(data, "", "exec")
    with pytest.raises(Unparsable, match="UTF-16 or UTF-32, which Python cannot run"):
        decode(data)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfa = '\xc3\xa9'\r\n",
        b"# Ren\xe9, coding: latin-1\na = '\xe9'",
        b"# \xe9\n# coding: cp1252\na = '\xe9'",
    ],
)
def test_text_is_what_python_reads(data):
    assert ast.dump(ast.parse(decode(data))) == ast.dump(ast.parse(data))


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
        (b"# coding: klingon\n", "line 1: unknown encoding: klingon"),
        (b"# coding: hex\n", "line 1: unknown encoding: hex"),
    ],
)
def test_undecodable_data(data, message):
    with pytest.raises(Unparsable, match=message):
        decode(data)

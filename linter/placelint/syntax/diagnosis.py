"""Words the cause of a syntax error, and recognises Python 2."""

from __future__ import annotations

import re

from placelint.syntax.errors import Unparsable

_STRING_OR_COMMENT = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*(?:\1|$)|#.*""")
_STATEMENT_START = r"(?:^|[:;])\s*+"
_PYTHON_2 = {
    "print statement": _STATEMENT_START + r"""print(?:\s+[\w{`]|\s*["'])""",
    "exec statement": _STATEMENT_START + r"""exec(?:\s+\w|\s*["'])""",
    "raise with a comma": _STATEMENT_START + r"raise\s+[\w.]+\s*,",
    "backticks": r"`[^`]+`",
    "<> operator": r"<>",
    "long integer": r"\b(?:\d+|0[xX][\da-fA-F]+)[lL]\b",
    "octal number": r"(?<![\w.])0++[1-7][0-7]*(?![\w.])",
    "ur string": r"""\b[uU][rR]["']""",
}
_LONGEST_LINE_EXAMINED = 500


def syntax_error(text: str, offset: int, problem: str) -> Unparsable:
    line = text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]
    code = _STRING_OR_COMMENT.sub(lambda found: (found[1] or "") * 2, line[:_LONGEST_LINE_EXAMINED])
    for construct, pattern in _PYTHON_2.items():
        if re.search(pattern, code):
            return Unparsable.at(text, offset, f"Python 2 syntax ({construct})")
    visible = "".join(char if char.isprintable() else f"U+{ord(char):04X}" for char in problem)
    return Unparsable.at(text, offset, f"syntax error: {visible}")

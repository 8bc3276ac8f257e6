"""Parses one piece of a module with libcst and lowers it. Importing this module imports libcst."""

from __future__ import annotations

import re

import libcst as cst

from placelint.syntax import pieces, scanner
from placelint.syntax.diagnosis import syntax_error
from placelint.syntax.errors import Unparsable
from placelint.syntax.pieces import Cut
from placelint.syntax.statements import StatementLowering
from placelint.syntax.tree import DeferredBody, Piece

# Enough for the few files open in an editor, so that an edit parses only the function that changed.
_MEMO_CHARACTERS = 300_000
_MESSAGE_NOISE = re.compile(r"^parser error: | at byte range \d+\.\.\d+$| on line \d+(?=:)")


class _Memo:
    """The latest parse trees by their text, up to a total length of text.

    A tree is kept only once its text has come twice: keeping trees slows a run that parses each text once.
    """

    def __init__(self) -> None:
        self._trees: dict[str, cst.Module | None] = {}
        self._characters = 0

    def parse(self, text: str) -> cst.Module:
        tree = self._trees.get(text) or _parse(text)
        if text in self._trees:
            del self._trees[text]  # So that it becomes the latest.
            self._trees[text] = tree
        else:
            self._trees[text] = None
            self._characters += len(text)
        while self._characters > _MEMO_CHARACTERS:
            oldest = next(iter(self._trees))
            del self._trees[oldest]
            self._characters -= len(oldest)
        return tree


def _parse(text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        # libcst wants each block's indentation to start with that of the block around it. Python does not.
        if "\t" in text and (rewritten := scanner.indented_with_spaces(text)) != text:
            return _parse(rewritten)
        line = max(1, min(error.raw_line, text.rstrip("\n").count("\n") + 1))
        offset = sum(len(above) + 1 for above in text.split("\n")[: line - 1])
        problem = _MESSAGE_NOISE.sub("", error.message)
        if problem.startswith("unsupported syntax"):  # Valid Python that libcst has no tree for.
            raise Unparsable(line, problem) from None
        raise syntax_error(text, offset, problem[:1].lower() + problem[1:]) from None
    except UnicodeEncodeError as error:
        raise Unparsable.at(text, error.start, "not valid Unicode text (a lone surrogate)") from None
    except (cst.CSTValidationError, cst.CSTLogicError) as error:
        # libcst cannot put template strings side by side. Lowering reads their prefixes from the source.
        if (rewritten := scanner.templates_as_f_strings(text)) != text:
            return _parse(rewritten)
        raise Unparsable(1, f"syntax error: {error}") from None


_memo = _Memo()


def lower_whole(text: str) -> Piece:
    """The module with every function in it."""
    scanner.logical_lines(text)
    return _lower_module(text, [])


def lower_skeleton(text: str) -> Piece:
    """The module with its functions' bodies deferred. The line of an error is not to be trusted."""
    return _lower_module(text, pieces.module_cuts(text, scanner.logical_lines(text)))


def _lower_module(text: str, cuts: list[Cut]) -> Piece:
    module = _memo.parse(pieces.without(cuts, text, 0, len(text)))
    lowering = StatementLowering(text, 0, "", cuts)
    return Piece(lowering.block(module.body), lowering.codes, lowering.deferred)


def lower_body(text: str, key: int, body: DeferredBody) -> Piece:
    """A deferred body, with the functions in it. The line of an error is not to be trusted."""
    start, end, private_prefix, parameter_names = body
    cuts = pieces.docstring_cuts(text, start)
    lines = pieces.without(cuts, text, text.rfind("\n", 0, start) + 1, end)
    function = cst.ensure_type(_memo.parse(f"def _():\n{lines}\n").body[0], cst.FunctionDef)
    lowering = StatementLowering(text, start, private_prefix, cuts)
    lowering.codes[key] = lowering.code(function.body, parameter_names)
    return Piece((), lowering.codes, {})

"""What a file's text says about it, short of parsing. It errs towards running the analysis."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from placelint.project.files.documents import Document
from placelint.project.index.outline import Mark, Outline
from placelint.project.index.tensorflow_versions import version_marks
from placelint.source import SHELL
from placelint.syntax.comments import bare_code
from placelint.syntax.limits import MAX_NESTING

_IMPORT = re.compile(
    r"import[ \t]*+(?:\((?P<bracketed>[^()]*+)\)|(?<=[ \t])(?P<listed>[^\n;]++)|(?P<star>\*))"
)
_BEFORE_IMPORT = re.compile(r"(?:.*[;:])?[ \t]*(?:from(?=[ \t.])[ \t]*(?P<module>[\w. ]+?)[ \t]*)?")
_IMPORT_BY_NAME = re.compile(r"""(?:import_module|__import__)\(\s*['"]([\w.]*\w)['"]""")
_TOP_LEVEL = re.compile(
    r"\n(?!(?:def|class|async|import|from)\b)([^\s@)\]}].*(?:\n(?:[ \t)\]}].*)?(?=\n))*+)"
)
_MAIN_GUARD = re.compile(r"\nif\b.*?(?:\b__name__ *(?:==|in\b)|== *__name__\b).*(?:\n[ \t].*|\n(?=\n))*+")
_TEST_RUNNER = re.compile(r"test\w*\.(?:test_)?main\(|test_main\(")
_ACTION = re.compile(r"(?:with|for|while)\b|(?!.*DEFINE_)[\w.]+\(")
_BINDING = re.compile(r"\w+(?:, *\w+)* *(?::[^=\n]+)?=(?!=)")
_CALLEE = re.compile(r"([\w.]+)\(")
# Calls that only make a value, so that it does not matter when they are made.
_MAKES_A_VALUE = re.compile(
    r"(?:collections|functools|logging|math|np|numpy|operator|os\.path|re|typing)\.[\w.]+|[\w.]*\.(?:join|format"
    r"|split|items|keys|values)|dict|float|frozenset|int|len|list|max|min|namedtuple|object|partial|range|set"
    r"|sorted|str|sum|tuple|TypeVar|zip"
)
_TEST = re.compile(r"\n[ \t]*def test")
_KERAS_RUN = re.compile(r"\.(?:(?<!\bre\.)compile|fit|predict|evaluate|\w+_on_batch)\(")
_PYTHON_2 = re.compile(r"""\n[ \t]*+(?:print [\w'">]|except [\w.]+, ?\w+:)""")
_INSTALLS_TENSORFLOW = re.compile(r"install .{0,1000}(?:tensorflow|tf.nightly)|tensorflow_version")
_RUN_MAGIC = re.compile(r"run_line_magic\('run', ' *(?:-\w+ +)*(?:\./)?(\w[\w/.]*?)(?:\.py)?[ ']")
_NOTEBOOK_RUNS_CODE = re.compile(
    r"__shell__ *\.(?:run_in_|run_line_magic\('(?:run|load)'|.*(?:\.py\b|\.sh\b|python|tensorflow\.|keras))"
)
_PLACEMENT_WORDS = ("device", "Device", "colocat", "_compile", "xla", "Strategy", "Session", "Supervisor")
# Ways to reach code that no import statement names.
_LOADING_WORDS = ("import_module", "__import__", "exec_module", "load_source", "run_path(", "run_module(")
_LOADING_CALLS = {
    "hydra": re.compile(r"\b(?:instantiate|utils\.call|get_class|get_method)\("),
    "pydoc": re.compile(r"\blocate\("),
    "exec(": re.compile(r"(?<![\w.])exec\("),
}
_TENSORFLOW_WORDS = ("tensorflow", "keras", "tf.")


class _Text(NamedTuple):
    whole: str
    code: str  # Without strings, comments or continued lines; it starts and ends with a newline.


def outline_of(document: Document) -> Outline:
    whole = document.source.text
    text = _Text(whole, "\n" + bare_code(whole).replace("\\\n", " ") + "\n")
    marks = _placement_marks(text) | _program_marks(text.code) | version_marks(whole, text.code)
    if "placelint" in whole or "PLACELINT" in whole or "Placelint" in whole:
        marks |= Mark.MAY_HAVE_IGNORES
    if SHELL in text.code and _INSTALLS_TENSORFLOW.search(whole):
        marks |= Mark.MAY_INSTALL_TENSORFLOW
    if _looks_unparsable(text):
        marks |= Mark.LOOKS_UNPARSABLE
    problems = tuple((problem.line, problem.reason) for problem in document.problems)
    return Outline(tuple(dict.fromkeys(_imports(text))), int(marks), problems)


def _looks_unparsable(text: _Text) -> bool:
    """Python 2, a merge conflict, an unclosed bracket, or a line long enough to be past the limits."""
    code = text.code
    return (
        _PYTHON_2.search("\n" + text.whole) is not None
        or "\n<<<<<<<" in code
        or any(code.count(opener) != code.count(closer) for opener, closer in ("()", "[]", "{}"))
        or max(map(len, code.split("\n"))) > 2 * MAX_NESTING
    )


def _imports(text: _Text) -> Iterator[str]:
    """`from a import b` gives `a.b`, since text cannot tell a submodule from an attribute."""
    code = text.code
    for found in _IMPORT.finditer(code):
        start = found.start()
        line_start = code.rfind("\n", max(start - 300, 0), start) + 1
        before = _BEFORE_IMPORT.fullmatch(code, line_start, start) if line_start else None
        if before is None:
            continue
        module = (before["module"] or "").replace(" ", "")
        prefix = module if module.endswith(".") or not module else module + "."
        for item in (found["bracketed"] or found["listed"] or "*").split(","):
            if words := item.split():
                yield prefix + words[0]
    if "import_module" in code or "__import__" in code:
        yield from _IMPORT_BY_NAME.findall(text.whole)
    if SHELL in code:
        yield from (path.replace("/", ".") for path in _RUN_MAGIC.findall(text.whole))


def _placement_marks(text: _Text) -> int:
    from placelint.analysis.scopes import mentions_scope

    code, marks = text.code, 0
    if any(word in code for word in _PLACEMENT_WORDS) or _KERAS_RUN.search(code):
        marks |= Mark.BEARS_ON_PLACEMENT
        if mentions_scope(text.whole):
            marks |= Mark.HAS_SCOPE
    if any(word in code for word in _TENSORFLOW_WORDS):
        marks |= Mark.USES_TENSORFLOW
    if _loads_by_name(code) or _runs_other_code(text):
        marks |= Mark.IMPORTS_BY_NAME
    if "sys.path" in code or "addsitedir" in code:
        marks |= Mark.CHANGES_PATH
    return marks


def _loads_by_name(code: str) -> bool:
    return any(word in code for word in _LOADING_WORDS) or any(
        word in code and call.search(code) for word, call in _LOADING_CALLS.items()
    )


def _runs_other_code(text: _Text) -> bool:
    return SHELL in text.code and _NOTEBOOK_RUNS_CODE.search(text.whole) is not None


def _program_marks(code: str) -> int:
    marks = 0
    guards = _MAIN_GUARD.findall(code)
    if any(_TEST_RUNNER.search(guard) for guard in guards):
        marks |= Mark.RUNS_TESTS
    elif guards:
        marks |= Mark.HAS_MAIN_GUARD
    for statement in _TOP_LEVEL.findall(code):
        if "(" in statement or statement.startswith("with"):
            marks |= Mark.CALLS_AT_TOP_LEVEL
        if "device(" in statement or "colocate_with(" in statement:
            marks |= Mark.HAS_TOP_LEVEL_SCOPE
        if _ACTION.match(statement):
            marks |= Mark.ACTS_AT_TOP_LEVEL
        if not marks & Mark.ACTS_ON_IMPORT and _acts_on_import(statement):
            marks |= Mark.ACTS_ON_IMPORT
    return marks | (Mark.DEFINES_TESTS if "def test" in code and _TEST.search(code) else 0)


def _acts_on_import(statement: str) -> bool:
    if _BINDING.match(statement):
        return not all(map(_MAKES_A_VALUE.fullmatch, _CALLEE.findall(statement)))
    return not _MAIN_GUARD.match("\n" + statement) and ("(" in statement or "=" in statement)

"""Turns one cell into Python as IPython does, but a line for each line, so that positions can be traced back.

Magics become calls of `__shell__`, which `libraries/ipython` models. Those that hold Python are unwrapped.
"""

from __future__ import annotations

import re
import symtable
import warnings
from typing import Final, NamedTuple

from placelint.project.files.syntax_errors import syntax_error
from placelint.source import SHELL, BodyKind
from placelint.syntax.comments import bare_code, with_empty_strings
from placelint.syntax.errors import Unparsable
from placelint.syntax.unclosed import Unclosed

_MOST_NESTED_MAGICS = 8
_DOCTEST_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.)[ \t]?")
_IPYTHON_PROMPT = re.compile(r"(?:(?:\[nav\]|\[ins\])? )?In \[\d+\]: |\s*\.{3,}: ?")
_CELL_MAGIC = re.compile(r"%%(?!\w+\?)(\S*) ?(.*)")
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|#.*|[-+*/%&|^@:<>=!]=|[][(){}=]""")
_ASSIGNED_MAGIC = re.compile(r"\s*(?=!|%\s*[^\W\d])")
_AUTOMAGIC = re.compile(
    r"(?:autoreload|cat|cd|conda|config|cp|env|less|ll|load|load_ext|ls|mamba|matplotlib|mkdir|more|mv|pip"
    r"|pylab|reload_ext|reset|rm|rmdir|run|set_env|store|tensorboard|time|timeit|uv) +(?![=,(])(?P<rest>.+)"
)
# The options of each magic whose argument, or whose cell, is Python that runs in the notebook.
_OPTIONS: Final = {
    "time": re.compile(r"\s*(?:--no-raise-error\s*)?"),
    "timeit": re.compile(r"\s*(?:-[tcqo]*(?:[nrpv]\s*\w+|\b)\s*)*"),
    "prun": re.compile(r"\s*(?:-[rq]*(?:[lsTD]\s*\S+|\b)\s*)*"),
}
_COMPOUND = re.compile(r"(?:async|class|def|for|if|try|while)\b")
_EXPLICIT_SHELL = re.compile(r"\bget_ipython\(\)(?=\.(?:system|getoutput|run_line_magic|run_cell_magic)\()")
_IGNORE_COMMENT = re.compile(r"\s#\s*placelint\s*:.*", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    shift: int = 0  # How many columns further right the code is written.

    def after(self, length: int) -> Line:
        return Line(self.text[length:], self.shift + length)

    def behind(self, prefix: str) -> Line:
        return Line(prefix + self.text, self.shift - len(prefix))


class Translation(NamedTuple):
    lines: list[Line]
    problem: Unparsable | None = None  # Why the cell is left out.
    header: int = 0  # The index of the line whose first statement governs the rest of the cell,
    body_kind: BodyKind | None = None  # and how it does.


_BLANK: Final = Line("")


def translate(written: list[str]) -> Translation:
    translation = _translate([Line(text) for text in written])
    if (problem := _syntax_error(translation.lines)) is None:
        return translation
    call = f"{SHELL}.leave_out({' '.join(mentioned_names(written))!r})"
    return Translation(_in_place_of(written, call), problem, body_kind="unread")


def mentioned_names(lines: list[str]) -> list[str]:
    """Line by line, since a cell that does not parse may have a string that never ends."""
    return sorted({name for line in lines for name in re.findall(r"(?<![\w.])[^\W\d]\w*", bare_code(line))})


def _translate(lines: list[Line], depth: int = 0) -> Translation:
    """Comments may come before a cell's magic, as Colab allows."""
    cleaned = _without_prompts(_dedented(lines))
    first = next((at for at, line in enumerate(cleaned) if line.text.strip()[:1] not in ("", "#")), 0)
    if cleaned and (magic := _CELL_MAGIC.fullmatch(cleaned[first].text.rstrip())):
        rest = _cell_magic(magic[1], magic[2], cleaned[first:], depth)
        return rest._replace(lines=cleaned[:first] + rest.lines, header=rest.header + first)
    if len(cleaned) == first + 1 and _is_automagic(cleaned[first].text):
        cleaned[first] = cleaned[first].behind("%")
    return Translation(_without_escapes(cleaned))


def _syntax_error(lines: list[Line]) -> Unparsable | None:
    return syntax_error(_joined(lines))


def _joined(lines: list[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def _in_place_of(lines: list[Line] | list[str], code: str) -> list[Line]:
    return [Line(code), *[_BLANK] * (len(lines) - 1)]


def _indent(line: Line) -> str:
    return line.text[: len(line.text) - len(line.text.lstrip(" \t"))]


def _dedented(lines: list[Line]) -> list[Line]:
    """IPython 9 removes the indent that all lines share, and earlier ones that of the first."""
    indents = [_indent(line) for line in lines if line.text.strip()]
    is_first_code = bool(indents) and not _joined(lines).lstrip().startswith("#")
    margin = indents[0] if is_first_code else min(indents, key=len, default="")
    return [line.after(len(margin)) if line.text.startswith(margin) else line for line in lines]


def _without_prompts(lines: list[Line]) -> list[Line]:
    """A session that was pasted from a console."""
    unclosed = Unclosed()
    for at, line in enumerate(lines if ">>>" in _joined(lines) else ()):
        if not unclosed.quote and line.text.lstrip().startswith(">>>"):
            return lines[:at] + _dedented([_stripped(line, _DOCTEST_PROMPT) for line in lines[at:]])
        unclosed = unclosed.after(line.text)
    if any(_IPYTHON_PROMPT.match(line.text) for line in [each for each in lines if each.text.strip()][:2]):
        return [_stripped(line, _IPYTHON_PROMPT) for line in lines]
    return lines


def _stripped(line: Line, prompt: re.Pattern[str]) -> Line:
    return line.after(found.end()) if (found := prompt.match(line.text)) else line


def _is_automagic(text: str) -> bool:
    """A cell of one line needs no `%`. One that could as well be Python is taken by its looks."""
    found = _AUTOMAGIC.fullmatch(text)
    looks_like_a_command = found and re.match(r"[-/][^\s=]", found["rest"])
    return bool(found and (looks_like_a_command or syntax_error(text + "\n")))


def _cell_magic(name: str, arguments: str, lines: list[Line], depth: int) -> Translation:
    header, *body = lines
    if depth >= _MOST_NESTED_MAGICS:
        pass
    elif name == "timeit":
        setup = header.after(len("%%timeit"))
        setup, inner = setup.after(_options_end("timeit", setup)), _translate(body, depth + 1)
        names = _local_names(_joined([setup, *inner.lines]))
        if names is not None and inner.body_kind is None:
            return Translation([setup.behind(f"{_timing(names)}; "), *inner.lines], body_kind="scoped")
    elif name in ("capture", "prun", "time"):
        inner = _translate(body, depth + 1)
        outputs = [word for word in arguments.split() if name == "capture" and word.isidentifier()]
        first = Line(f"{outputs[0]} = {SHELL}.output()" if outputs else "pass")
        return inner._replace(lines=[first, *inner.lines], header=inner.header + 1)
    comment = _ignore_comment(header.text)
    before, after = f"{SHELL}.run_cell_magic({name!r}, {arguments.removesuffix(comment)!r}, ", f"){comment}"
    if _holds_a_python_file(name, arguments) and _syntax_error(body) is None:
        return Translation([Line(f"{before}''{after}"), *body], body_kind="held")
    return Translation(_in_place_of(lines, f"{before}{_joined(body)!r}{after}"), body_kind="unread")


def _holds_a_python_file(name: str, arguments: str) -> bool:
    if name in ("writefile", "file"):
        return re.search(r"\.py\b|[{$]", arguments) is not None
    return re.match(r"python[\d.]*\b", arguments if name == "script" else name) is not None


def _options_end(name: str, arguments: Line) -> int:
    options = _OPTIONS[name].match(arguments.text)
    return options.end() if options else 0


def _local_names(code: str) -> list[str] | None:
    """What the code assigns, were it a function's body, as `%timeit` makes it. None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            symbols = symtable.symtable(code, "", "exec").get_symbols()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    bound = (each for each in symbols if each.is_assigned() or each.is_imported() or each.is_namespace())
    return [each.get_name() for each in bound if not each.is_declared_global()]


def _timing(names: list[str]) -> str:
    return f"{SHELL}.timing({' '.join(names)!r})"


def _without_escapes(lines: list[Line]) -> list[Line]:
    python: list[Line] = []
    unclosed = Unclosed()
    while len(python) < len(lines):
        start = end = len(python)
        line = lines[start]
        # Inside brackets or a string, `%` and `!=` are plain Python.
        column = _escape_column(line.text) if unclosed == Unclosed() else None
        if column is None:
            unclosed = unclosed.after(line.text)
            python.append(line._replace(text=_EXPLICIT_SHELL.sub(SHELL.ljust(13), line.text)))
            continue
        while lines[end].text.endswith("\\") and end + 1 < len(lines):
            end += 1
        python += _escaped(line.text[:column], [line.after(column), *lines[start + 1 : end + 1]])
    return python


def _escape_column(text: str) -> int | None:
    """Where IPython's own syntax would start, if the line starts a statement."""
    code = text.lstrip(" \t")
    if code[:1] in tuple("!%?,;/") or (code.rstrip().endswith("?") and _is_a_question(code)):
        return len(text) - len(code)
    depth = 0
    for token in _TOKEN.finditer(text) if "!" in text or "%" in text else ():
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "=" and depth <= 0:
            return found.end() if (found := _ASSIGNED_MAGIC.match(text, token.end())) else None
    return None


def _is_a_question(code: str) -> bool:
    return re.search(r"[\w*\]]\?\??$", with_empty_strings(code).rstrip()) is not None


def _escaped(prefix: str, command: list[Line]) -> list[Line]:
    """`prefix` is an indent, or the left side of an assignment. `command` is the rest, on continued lines."""
    text = " ".join([*(line.text[:-1] for line in command[:-1]), command[-1].text.rstrip()])
    comment = _ignore_comment(text)
    text = text.removesuffix(comment)
    name, _, arguments = text[1:].partition(" ")
    if not prefix.strip() and (text.startswith("?") or _is_a_question(text)):
        code = "pass"
    elif text.startswith("!"):
        is_captured = prefix.strip() or text.startswith("!!")
        code = f"{SHELL}.{'getoutput' if is_captured else 'system'}({text.lstrip('!')!r})"
    elif text.startswith(","):
        code = f"{name}({', '.join(map(repr, arguments.split()))})"
    elif text.startswith(";"):
        code = f"{name}({arguments!r})"
    elif text.startswith("/"):
        code = f"{name}({', '.join(arguments.split())})"
    elif name in _OPTIONS and (unwrapped := _unwrapped(prefix, name, command)):
        return unwrapped
    else:
        code = f"{SHELL}.run_line_magic({name!r}, {arguments!r})"
    first, *others = _in_place_of(command, prefix + code + comment)
    return [first._replace(shift=command[0].shift - len(prefix)), *others]


def _unwrapped(prefix: str, name: str, command: list[Line]) -> list[Line] | None:
    """The statement of `%time`, `%prun` or `%timeit`, or None if no line of Python does the same."""
    first = command[0].after(1 + len(name))
    first, others = first.after(_options_end(name, first)), command[1:]
    if not first.text.strip() or first.text.startswith("#"):
        return _in_place_of(command, prefix + ("None" if prefix.strip() else "pass"))
    if first.text.startswith(("!", "%")):
        return (
            _escaped(prefix, [first, *others]) if command[0].text.count("%") < _MOST_NESTED_MAGICS else None
        )
    if prefix.strip():  # Padded, so that both sides keep their columns.
        padding = " " * (first.shift - command[0].shift)
        return [first.behind(prefix + padding), *others] if name == "time" else None
    if name != "timeit":
        return [first.behind(prefix), *others]
    names = _local_names(_joined([first, *others]))
    if names is None or _COMPOUND.match(first.text):
        return None
    if re.match(r"with\b", first.text):
        return [first.after(len("with")).behind(f"{prefix}with {_timing(names)},"), *others]
    return [first.behind(f"{prefix}with {_timing(names)}: "), *others]


def _ignore_comment(text: str) -> str:
    return found[0] if (found := _IGNORE_COMMENT.search(text)) else ""

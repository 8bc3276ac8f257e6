"""The shell commands of a notebook: the Python that they start, and the files that they may change."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Final

from placelint.interpreter.modelling import HeldCode, current
from placelint.libraries.ipython.state import Script, notebook, real_name
from placelint.libraries.stdlib.environment import Environment
from placelint.settings_files import is_settings_file
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import runtime

_PYTHON: Final = re.compile(r"(?:.*/)?i?python[\d.]*")
_SETTING: Final = re.compile(r"(\w+)=(.*)", re.DOTALL)
_PREFIXES: Final = frozenset({"env", "exec", "nohup", "sudo", "time"})
_CHANGE_THE_SHELL: Final = frozenset(
    ". case cd conda eval export for if pushd set source unset until while".split()  # noqa: SIM905
)
_WRITERS: Final = frozenset("cp curl gsutil ln mv patch perl rm rsync sed tee wget".split())  # noqa: SIM905
_LAUNCHERS: Final = frozenset("bash horovodrun mpiexec mpirun nice sh srun timeout xvfb-run".split())  # noqa: SIM905
# These install and fetch things, and place no op.
_TOOLS: Final = frozenset(
    "ensurepip http.server ipykernel nltk.downloader pip setup.py spacy venv virtualenv".split()  # noqa: SIM905
)
_MAY_NOT_RUN: Final = "This happens only if the notebook gets to start the script in this way."


def run_commands(text: str) -> None:
    """`text` has holes where the notebook's variables are unknown."""
    is_plain = True  # No earlier command has changed the folder or the environment.
    for words, outputs in _commands(text):
        settings: dict[str, str] = {}
        while words and (words[0] in _PREFIXES or _SETTING.fullmatch(words[0])):
            if setting := _SETTING.fullmatch(words.pop(0)):
                settings[setting[1]] = setting[2]
        if words:
            _start(words, settings, is_plain=is_plain)
        for path in [*outputs, *_written_by(words)]:
            if path.endswith(".py") or is_settings_file(path):
                notebook().write(path if is_plain else f"{HOLE}/{path}", None)
                notebook().write(path, None)
        is_plain &= bool(words) and words[0] not in _CHANGE_THE_SHELL


def split(text: str) -> list[str]:
    try:
        return shlex.split(text, comments=True)
    except ValueError:
        return text.split()


def _commands(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each simple command's words, and the files that its output goes to."""
    text = re.sub(r"(?m)(?:^|\s)#[^\n\"']*$|(?<=\s)\d(?=>)", "", text.replace("\\\n", " "))
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:
        tokens = re.findall(r"[^\s;&|]+|[\n;&|]", text)
    words: list[str] = []
    outputs: list[str] = []
    rest = iter([*tokens, ";"])
    for token in rest:
        if not token or token.strip("();<>|&\n"):
            words.append(re.sub(r"\$(?:\{[^}]*\}|\w+|$)|`.*`", HOLE, token))
        elif ">" in token or "<" in token:
            target = next(rest, "")
            outputs += [target] * (">" in token)
        elif words or outputs:
            yield words, outputs
            words, outputs = [], []
    if words or outputs:
        yield words, outputs


def _written_by(words: list[str]) -> list[str]:
    if not words or words[0] not in _WRITERS:
        return []
    if words[0] in ("cp", "ln", "rsync") and len(words) > 2:
        return [words[-1], *(posixpath.join(words[-1], posixpath.basename(word)) for word in words[1:-1])]
    return [posixpath.basename(word) if "://" in word else word for word in words[1:]]


def _start(words: list[str], settings: dict[str, str], *, is_plain: bool) -> None:
    if words[0] in _LAUNCHERS or words[0] in ("do", "then", "else", HOLE):
        starts = (at for at, word in enumerate(words) if _PYTHON.fullmatch(word) or _is_a_script(word))
        words, is_plain = words[next(starts, len(words)) :], False
    if words and _PYTHON.fullmatch(words[0]):
        words = words[1:]
        while words and words[0] in ("-u", "-B", "-O", "-W", "ignore"):
            words = words[1:]
    elif not words or not _is_a_script(words[0]):
        return
    is_module = words[:1] == ["-m"]
    target, *arguments = words[is_module:] or ["--version"]
    is_inline = target == "-c" and re.search("tensorflow|keras", " ".join(arguments)) is not None
    if target in _TOOLS or (target.startswith("-") and target != "-" and not is_inline):
        return
    path = real_name(f"{target.replace('.', '/')}.py" if is_module else target)
    code = notebook().files.get(path)
    if code is not None and is_plain and not (is_module and "." in target):
        start_script(code, [target, *arguments], posixpath.dirname(path), settings)
    else:
        _lose_process(target, arguments)


def _is_a_script(word: str) -> bool:
    return word.endswith((".py", ".sh"))


def start_script(code: HeldCode, argv: list[str], folder: str, settings: dict[str, str]) -> None:
    machine, state = current(), notebook()
    environment = Environment(is_known=True)
    environment.inherit(runtime().python.environ)
    environment.written |= settings
    is_in_doubt = state.has_unseen_code or not all(decision.is_idle for decision in machine.decisions)
    doubt = _MAY_NOT_RUN if is_in_doubt else ""
    disk = machine.files.snapshot()
    state.scripts.append(Script(code, tuple(argv), environment, disk, dict(state.files), folder, doubt))


def _lose_process(target: str, arguments: list[str]) -> None:
    shown = target.replace(HOLE, "...")
    advice = "Check the program that it runs by itself, and give its arguments with `--args`."
    if target.endswith(".py") and HOLE not in "".join([target, *arguments]):
        options = f" --args={shlex.quote(shlex.join(arguments))}" if arguments else ""
        advice = f"Check it with `placelint check {shlex.quote(target)}{options}`."
    subject = "Python" if target.startswith("-") else f"`{shown}`"
    current().lose_sight(f"{subject} runs here in another process, which was not checked.", advice)

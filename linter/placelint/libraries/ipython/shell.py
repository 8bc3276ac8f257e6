"""IPython's shell, as the magics and `!` commands of a notebook call it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    MachineFact,
    Model,
    Unknown,
    Value,
    call,
    current,
    evaluate_text,
    find_attribute,
    held_code,
    to_text,
)
from placelint.libraries.ipython.commands import run_commands, split, start_script
from placelint.libraries.ipython.running_files import run_file
from placelint.libraries.ipython.state import notebook, real_name
from placelint.libraries.ipython.unseen import allow_for_any_code, allow_for_code_with, forget
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import runtime

# These show, install or set up things, and change neither a variable nor anything that TensorFlow reads.
_INERT_LINE_MAGICS: Final = frozenset(
    """
    aimport alias autoawait autocall automagic autoreload autosave bookmark cat clear colors conda config
    connect_info debug dhist dirs doctest_mode gui hist history killbgscripts ldir less lf lk ll load_ext
    logoff logon logstart logstop ls lsmagic lx magic mamba man matplotlib micromamba mkdir more notebook page
    pdb pdef pdoc pfile pinfo pinfo2 pip pprint precision psearch psource pwd pycat qtconsole quickref
    reload_ext reset reset_selective rmdir tb tensorboard tensorflow_version unalias unload_ext uv watermark
    who who_ls whos xdel xmode
    """.split()  # noqa: SIM905
)
_INERT_CELL_MAGICS: Final = frozenset(
    "configure html HTML info javascript js latex markdown svg SVG".split()  # noqa: SIM905
)
_SHELLS: Final = frozenset({"!", "bash", "sh", "shell", "sx", "system"})
_QUERIES: Final = frozenset({"bigquery", "sql"})  # Their first line may name a variable for the result.
_FIELD: Final = re.compile(r"\$\$|\{\{|\}\}|\$?\{([^{}]+)\}|\$([\w.]+)(?=(?:[^']*+'[^']*+')*+[^']*+$)")
_LONGEST_LINE: Final = 10_000
_NAME: Final = re.compile(r"(?<![\w.])[^\W\d]\w*")


class Timing(Model):
    """Surrounds what `%timeit` runs: as the body of a function, and many times over."""

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def __enter__(self) -> None:
        variables = current().frame.variables
        self._before = {name: variables[name] for name in self._names if name in variables}
        self._repeating = current().repeating()
        self._repeating.__enter__()

    def __exit__(self, *_: Value) -> None:
        self._repeating.__exit__(None, None, None)
        variables = current().frame.variables
        for name in self._names:
            variables.pop(name, None)
        variables.update(self._before)


class Shell(Model):
    """`InteractiveShell`, with a few more methods that the notebook's reader calls."""

    def system(self, command: Value) -> None:
        self.getoutput(command)

    def getoutput(self, command: Value, **_options: Value) -> Value:
        current().probes += 1
        run_commands(_expanded(command))
        return Unknown(MachineFact("the output of a command"))

    def run_line_magic(self, name: Value, line: Value = "") -> Value:
        name = name if isinstance(name, str) else "..."
        # A cell's magic on a later line is an error, which notebooks put in a `try`.
        if name in _INERT_LINE_MAGICS or name.startswith("%"):
            pass
        elif name in _SHELLS:
            return self.getoutput(line)
        elif name in ("cp", "mv", "rm"):
            run_commands(f"{name} {_expanded(line)}")
        elif name in _LINE_MAGICS:
            return _LINE_MAGICS[name](_expanded(line))
        else:
            _lose_magic(f"%{name}", line)
        return self.output()

    def run_cell_magic(self, name: Value, line: Value, cell: Value) -> None:
        name = name if isinstance(name, str) else "..."
        words, code = split(_expanded(line)) if name not in _INERT_CELL_MAGICS else [], held_code()
        if name == "script" and words:
            name, *words = words
        if name in ("writefile", "file"):
            _write_file(words)
        elif code is not None:
            start_script(code, ["-"], current().files.working_folder, {})
        elif name in _SHELLS or name in _QUERIES:
            forget(word for word in words if word.isidentifier())
            run_commands(cell if name in _SHELLS and isinstance(cell, str) else "")
        elif name not in _INERT_CELL_MAGICS and name not in ("false", "true", "echo"):
            _lose_magic(f"%%{name}", f"{line}\n{cell}")

    def timing(self, names: str) -> Timing:
        return Timing(names.split())

    def output(self) -> Value:
        return Unknown(Imported("builtins.str").result())

    def leave_out(self, names: str) -> None:
        """For a cell that does not parse. It may still run, on Python 2 for one."""
        allow_for_code_with(names.split(), "the cell that was left out")

    def run_in_another_language(self, language: str) -> None:
        reason = f"The notebook's kernel runs {language}, so nothing in it was checked."
        current().lose_sight(reason, "Only Python is checked. Exclude the notebook to silence this.")


def _expanded(text: Value) -> str:
    """With `$name` and `{expression}` filled in. What cannot be worked out leaves a hole."""
    if not isinstance(text, str) or len(text) > _LONGEST_LINE:
        return HOLE
    return _FIELD.sub(_filled, text.replace("{sys.executable}", "python"))


def _filled(field: re.Match[str]) -> str:
    if (expression := field[1] or field[2]) is None:
        return field[0][0]
    value = evaluate_text(expression)
    text = NOTHING if value is NOTHING else to_text(value)
    return "$" * field[0].startswith("${") + (text if isinstance(text, str) else HOLE)


def _lose_magic(magic: str, code: Value) -> None:
    advice = "If it runs Python that uses TensorFlow, move that into a plain cell."
    current().lose_sight(f"What `{magic}` does here was not followed.", advice)
    allow_for_code_with(_NAME.findall(str(code)), f"`{magic}`")


def _write_file(words: list[str]) -> None:
    paths = [word for word in words if not word.startswith("-")]
    state, code = notebook(), held_code()
    if paths and code is not None and {"-a", "--append"} & set(words):
        earlier = state.files.get(real_name(paths[0]))
        code = earlier.followed_by(code) if earlier and earlier.notebook is code.notebook else None
    if paths:
        state.write(paths[0], code)


def _environment_variable(line: str) -> Value:
    environment = runtime().python.environ
    name, *value = line.split("=" if "=" in line else " ", 1)
    if value:
        environment.write(name.strip(), value[0].strip())
    elif HOLE in name:
        environment.write(name, HOLE)
    elif name.strip() and (found := environment.read(name.strip())) is not NOTHING:
        return found
    return Unknown("what `%env` gives")


def _change_folder(line: str) -> None:
    folders = [word for word in split(line) if word != "-q"]
    is_known = len(folders) == 1 and not folders[0].startswith(("-", "~"))
    files = current().files
    files.working_folder = files.absolute(folders[0] if is_known else HOLE)
    current().importer.add_path(folders[0] if is_known else ".")


def _load(line: str) -> None:
    reason = "`%load` puts code in this cell only once it is run, so that code was not checked."
    current().lose_sight(reason, "Run the cell, and save the notebook.")
    allow_for_any_code("the code that `%load` brings")


def _restore(line: str) -> None:
    option, *names = line.split() or [""]
    if option == "-r":
        variables = current().frame.module.variables
        forget(names)
        allow_for_code_with([] if names else [name for name in variables if name[:1] != "_"], "`%store -r`")


def _import_pylab(_line: str) -> None:
    module, importer = current().frame.module, current().importer
    module.variables.update(np=importer.load("numpy"), plt=importer.load("matplotlib.pyplot"))
    module.star_imports.append(importer.load("pylab"))


def _load_dotenv(line: str) -> None:
    words = split(line)
    load = find_attribute(current().importer.load("dotenv"), "load_dotenv")
    call(
        load, *[word for word in words if word[:1] != "-"][:1], override=bool({"-o", "--override"} & {*words})
    )


_LINE_MAGICS: Final[dict[str, Callable[[str], Value]]] = {
    "cd": _change_folder,
    "pushd": _change_folder,
    "popd": _change_folder,
    "dotenv": _load_dotenv,
    "env": _environment_variable,
    "set_env": _environment_variable,
    "load": _load,
    "loadpy": _load,
    "pylab": _import_pylab,
    "run": run_file,
    "store": _restore,
}


def ipython_session_module(_library: PythonLibrary) -> LibraryModule:
    """The names that every notebook starts with. Its reader imports them on the first line."""
    members = {
        "__shell__": Shell(),
        "display": nothing,
        "get_ipython": Unknown(Imported("IPython.get_ipython")),
    }
    return LibraryModule("ipython_session", members)

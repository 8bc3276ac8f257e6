"""`%run`, which runs a file in the notebook's own process."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from functools import partial

from placelint.interpreter.modelling import (
    Exit,
    current,
    module_at,
    run_in_namespace,
    run_module,
)
from placelint.libraries.ipython.commands import split
from placelint.libraries.ipython.state import notebook, real_name
from placelint.libraries.ipython.unseen import allow_for_any_code
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import runtime

_OPTIONS_WITH_VALUES = ("-N", "-b", "-l", "-s", "-T", "-D")


def run_file(arguments: str) -> None:
    words, options = split(arguments), ""
    while words and words[0].startswith("-") and "m" not in options:
        option, *words = words
        options += "" if option.startswith("--") else option
        words = words[option in _OPTIONS_WITH_VALUES :]
    if not words:
        return
    target = words[0].replace(".", "/") if "m" in options else words[0]
    ways = (_way_to_run(target + suffix, options) for suffix in ("", ".py", ".ipynb"))
    if (run := next(filter(None, ways), None)) is None:
        shown = f"`{words[0].replace(HOLE, '...')}`"
        current().lose_sight(
            f"{shown} was not found in the project, so what `%run` does with it was not checked.",
            "Put the file in the project, at a path that starts from the notebook's folder.",
        )
        allow_for_any_code(shown)
        return
    argv = runtime().python.argv
    before, argv[:] = argv[:], words
    current().importer.add_path(posixpath.dirname(target) or ".")
    try:
        run()
    except Exit:
        pass  # IPython reports the status, and the notebook goes on.
    finally:
        argv[:] = before


def _way_to_run(path: str, options: str) -> Callable[[], None] | None:
    name = posixpath.splitext(posixpath.basename(path))[0] if "n" in options else "__main__"
    state = notebook()
    if (code := state.files.get(real_name(path))) is not None:
        module = code.module(name)
        state.modules.append((code, module))
    elif path.endswith(".ipy") or (found := module_at(path, name)) is None:
        return None
    else:
        module = found
    if "i" in options or path.endswith(".ipynb"):
        module.has_run = True
        return partial(run_in_namespace, module.unit)
    host = current().frame.module

    def run() -> None:
        try:
            run_module(module)
        finally:
            host.star_imports += module.star_imports
            for key, value in module.variables.items():
                if not key.startswith("__"):
                    current().store(host.variables, key, value)

    return run

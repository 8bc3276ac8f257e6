"""Writes, as JSON, the catalog's entries for the TensorFlow that this Python has. `generate.py` runs it."""

from __future__ import annotations

import argparse
import gc
import json
import logging
import os
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import cases
import gradients
import registry
import selection
from isolation import map_isolated
from names import Names


def collect(only: str, previous: dict[str, Any]) -> dict[str, Any]:
    """Traces the functions and gradients whose keys match `only`, and takes the others from `previous`."""
    names = Names()
    elementwise = selection.elementwise(names)
    logging.disable(logging.CRITICAL)
    gc.freeze()  # Each trace leaves a graph to collect, which would mean a walk over all of TensorFlow.
    kernels = map_isolated(lambda _: registry.kernel_entries(), ["kernels"])["kernels"]
    limited = registry.limited_ops(kernels)

    def trace(key: str) -> dict[str, Any] | None:
        section, _, name = key.partition(":")
        if section == "template":
            return cases.entries(name, names.functions[name], limited)
        return {key: gradients.entry(name)}

    untraced = {f"gradient:{op}": gradients.untraced(op) for op in gradients.differentiable_ops()}
    keys = [*(f"template:{target}" for target in selection.traceable(names)), *untraced]
    wanted = [key for key in keys if re.search(only, key)]
    traced = map_isolated(trace, wanted)
    print(f"traced {len(traced)} of {len(wanted)} functions and gradients")
    kept = set(keys) - set(wanted)
    return {
        **names.entries,
        **untraced,
        **{key: value for key, value in previous.items() if _traced_as(key) in kept},
        **{key: value for made in traced.values() for key, value in made.items()},
        **{f"pure:{name}": 1 for name, each in names.functions.items() if selection.is_pure(name, each)},
        **{f"elementwise:{name}": 1 for name in elementwise},
        **registry.entries(names),
        **kernels,
    }


def _traced_as(key: str) -> str:
    """A function's cases come from tracing its template."""
    return re.sub(r"^cases:", "template:", key).partition("?")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="holds the entries so far, and is given the new ones")
    parser.add_argument("--only", default="", metavar="REGEX", help="trace again only the keys that match")
    options = parser.parse_args()
    if os.environ.get("PYTHONHASHSEED") != "0":
        parser.error("set PYTHONHASHSEED=0: the order of TensorFlow's sets decides some names")
    path = options.file.resolve()
    previous = json.loads(path.read_text()) if options.only else {}
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        path.write_text(json.dumps(collect(options.only, previous)))


if __name__ == "__main__":
    main()

"""Writes the catalog for the TensorFlow that this Python has. See README.md."""

from __future__ import annotations

import argparse
import logging
import os
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import tensorflow as tf

import gradients
import registry
import selection
import templates
from isolation import map_isolated
from names import Names
from packing import pack, unpack

_CATALOGS = Path(__file__).resolve().parents[2] / "linter" / "placelint" / "tensorflow" / "catalog"


def collect(only: str, previous: dict[str, Any]) -> dict[str, Any]:
    """Traces the functions and gradients whose keys match `only`, and takes the others from `previous`."""
    names = Names()
    logging.disable(logging.CRITICAL)

    def trace(key: str) -> Any:
        section, _, name = key.partition(":")
        return templates.entry(names.functions[name]) if section == "template" else gradients.entry(name)

    untraced = {f"gradient:{op}": gradients.untraced(op) for op in gradients.differentiable_ops()}
    keys = [*(f"template:{target}" for target in selection.traceable(names)), *untraced]
    wanted = [key for key in keys if re.search(only, key)]
    traced = map_isolated(trace, wanted)
    print(f"traced {len(traced)} of {len(wanted)} functions and gradients")
    return {
        **names.entries,
        **untraced,
        **{key: previous[key] for key in keys if key in previous and key not in wanted},
        **traced,
        **{f"pure:{name}": 1 for name, each in names.functions.items() if selection.is_pure(name, each)},
        **registry.entries(names),  # Last: it starts threads, which a forked process would lack.
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=_CATALOGS, help="the directory to write to")
    parser.add_argument("--only", default="", metavar="REGEX", help="trace again only the keys that match")
    options = parser.parse_args()
    version = ".".join(tf.__version__.split(".")[:2])
    path = options.output.resolve() / f"tensorflow-{version}.catalog"
    if os.environ.get("PYTHONHASHSEED") != "0":
        parser.error("set PYTHONHASHSEED=0: the order of TensorFlow's sets decides some names")
    if not path.parent.is_dir():
        parser.error(f"{path.parent} is not a directory")
    if options.only and not path.exists():
        parser.error(f"--only updates {path}, which does not exist")
    previous = unpack(path.read_bytes()) if options.only else {}
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        packed = pack(collect(options.only, previous))
    partial = path.with_suffix(".partial")
    partial.write_bytes(packed)
    partial.replace(path)  # A running linter never sees half a file.
    print(f"wrote {path}")


if __name__ == "__main__":
    main()

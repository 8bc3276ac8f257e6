"""Writes the records of each Keras that this Python has. See README.md."""

from __future__ import annotations

import argparse
import gc
import importlib
import inspect
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

import tensorflow as tf

import keras_layers
import keras_training
from isolation import map_isolated
from modules import plain_name
from packing import pack, unpack

_RECORDS = Path(__file__).resolve().parents[2] / "linter" / "placelint" / "libraries" / "keras" / "records"
_ENTRIES = {
    "layers": keras_layers.entry,
    "layers.experimental": keras_layers.entry,
    "layers.experimental.preprocessing": keras_layers.entry,
    "losses": keras_training.loss_entry,
    "metrics": keras_training.metric_entry,
    "optimizers": keras_training.optimizer_entry,
    "optimizers.experimental": keras_training.optimizer_entry,
    "optimizers.legacy": keras_training.optimizer_entry,
}
_TOO_SLOW = ("AugMix",)  # One call takes minutes to trace.


def _packages() -> Iterator[Any]:
    yield from (tf.keras, tf.compat.v1.keras, tf.compat.v2.keras)
    for name in ("tf_keras", "tf_keras.api._v1.keras", "tensorflow.python.keras"):
        with suppress(ImportError):
            package = importlib.import_module(name)
            for part in ("layers", "losses", "metrics"):
                importlib.import_module(f"{name}.{part}")
            yield package


def _classes() -> dict[str, tuple[type, Callable[[type], Any]]]:
    """Each class, by its id in the catalog, and the function that observes it."""
    found = {}
    for package in _packages():
        for path, entry in _ENTRIES.items():
            module = reduce(lambda owner, name: getattr(owner, name, None), path.split("."), package)
            for name in dir(module) if module else ():
                cls = getattr(module, name, None)
                if (
                    inspect.isclass(cls)
                    and "keras" in cls.__module__
                    and not name.startswith(("_", *_TOO_SLOW))
                ):
                    module_name = re.sub(r"^tensorflow\.python\.", "", plain_name(cls.__module__))
                    # On 2.10 the stale `tensorflow.python.keras` has the same ids, and the public class wins.
                    found.setdefault(f"{module_name}.{cls.__qualname__}", (cls, entry))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=_RECORDS, help="the directory to write to")
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="observe again only the classes that match"
    )
    options = parser.parse_args()
    path = options.output / f"tensorflow-{'.'.join(tf.__version__.split('.')[:2])}.records"
    if not path.parent.is_dir():
        parser.error(f"{path.parent} is not a directory")
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    tf.compat.v1.enable_eager_execution()
    classes = _classes()
    gc.freeze()  # Tracing makes much garbage, and each collection would go through all of TensorFlow.
    wanted = sorted(target for target in classes if re.search(options.only, target))
    observed = map_isolated(lambda target: classes[target][1](classes[target][0]), wanted)
    previous = unpack(path.read_bytes()) if options.only and path.exists() else {}
    entries = {key: entry for key, entry in previous.items() if key.partition(":")[2] not in wanted}
    entries.update({f"class:{target}": entry for target, entry in observed.items()})
    partial = path.with_suffix(".partial")
    partial.write_bytes(pack(entries))
    partial.replace(path)  # A running linter never sees half a file.
    print("no record of", *(target for target in wanted if target not in observed))
    print(f"wrote {len(observed)} of {len(wanted)} classes to {path}")


if __name__ == "__main__":
    main()

"""Records the ops that TensorFlow puts on a GPU for each call in model_calls.txt, for tests/catalog."""

from __future__ import annotations

import gc
import json
import logging
import re
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import tensorflow as tf

from registry import op_defs, type_attrs

_HERE = Path(__file__).resolve().parent


def _expanded(line: str) -> list[str]:
    pieces = re.split(r"\{(.*?)\}", line)
    options = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return ["".join(each) for each in product(*options)]


def _record(set_up: str, call: str) -> list[Any]:
    with tf.Graph().as_default() as graph:
        exec(f"{set_up}\nwith tf.device('/gpu:0'): {call}", {})
    on_gpu = [op for op in graph.get_operations() if "GPU" in op.device and op.type in op_defs()]
    return [json.loads(each) for each in sorted({json.dumps([op.type, type_attrs(op)]) for op in on_gpu})]


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    tf.compat.v1.disable_eager_execution()
    gc.freeze()
    set_up, _, calls = (_HERE / "model_calls.txt").read_text().partition("\n\n")
    lines = []
    for call in (call for line in calls.splitlines() for call in _expanded(line)):
        try:
            lines.append(json.dumps([call, _record(set_up, call)], separators=(",", ":")) + "\n")
        except Exception as error:  # Not every call suits every version.
            print(f"refused: {call}: {type(error).__name__}")
    version = ".".join(tf.__version__.split(".")[:2])
    path = _HERE.parents[1] / "tests" / "catalog" / f"models-{version}.jsonl"
    path.write_text("".join(lines))
    print(f"wrote {len(lines)} calls to {path}")


if __name__ == "__main__":
    main()

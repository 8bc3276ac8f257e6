"""Records what TensorFlow does for each call in samples.txt, for tests/catalog to compare with."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import tensorflow as tf

from names import signature
from registry import type_attrs

_HERE = Path(__file__).resolve().parent
_PLACEHOLDERS = {
    "image": ("float32", [None, 8, 8, 3]),
    "kernel": ("float32", [3, 3, 3, 3]),
    "matrix": ("float32", [None, 8]),
    "vector": ("float32", [8]),
    "scalar": ("float32", []),
    "shapeless": ("float32", None),
    "half": ("float16", [None, 8]),
    "double": ("float64", [None, 8]),
    "ints": ("int32", [8]),
    "longs": ("int64", [8]),
    "flags": ("bool", [8]),
    "text": ("string", [8]),
    "pixels": ("uint8", [8, 8, 3]),
}


def _described(value: Any) -> Any:
    if isinstance(value, tf.Tensor):
        return {"tensor": value.dtype.name}
    if isinstance(value, tf.SparseTensor):
        return {"sparse": value.dtype.name}
    if isinstance(value, tf.DType):
        return {"dtype": value.name}
    if isinstance(value, (list, tuple)):
        return [_described(each) for each in value]
    return value if isinstance(value, (bool, int, float, str)) else None


def record(call: str) -> dict[str, Any]:
    path, _, rest = call.partition("(")
    with tf.Graph().as_default() as graph:
        scope = {name: tf.compat.v1.placeholder(*spec) for name, spec in _PLACEHOLDERS.items()}
        scope.update(tf=tf, v1=tf.compat.v1, fixed=tf.constant([[1.0, 2.0]]))
        function = eval(path, scope)
        positional, keywords = eval(f"(lambda *args, **kwargs: (args, kwargs))({rest}", scope)
        first = len(graph.get_operations())
        result = function(*positional, **keywords)
    arguments = signature(function).bind(*positional, **keywords).arguments
    made = {json.dumps([op.type, type_attrs(op)]) for op in graph.get_operations()[first:]}
    return {
        "call": call,
        "function": re.sub(r"^tf\b", "tensorflow", re.sub(r"^v1\b", "tf.compat.v1", path)),
        "arguments": {name: _described(value) for name, value in arguments.items()},
        "result": _described(result),
        "ops": [json.loads(each) for each in sorted(made)],
    }


def main() -> None:
    lines = []
    for call in (_HERE / "samples.txt").read_text().splitlines():
        if not call.startswith("#"):
            with suppress(AttributeError, TypeError, ValueError):  # Not every call suits every version.
                lines.append(json.dumps(record(call), separators=(",", ":")) + "\n")
    version = ".".join(tf.__version__.split(".")[:2])
    path = _HERE.parents[1] / "tests" / "catalog" / f"samples-{version}.jsonl"
    path.write_text("".join(lines))
    print(f"wrote {len(lines)} calls to {path}")


if __name__ == "__main__":
    main()

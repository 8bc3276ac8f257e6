"""Runs work in forked processes, since odd arguments can crash or hang TensorFlow's C++."""

from __future__ import annotations

import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Any

_SECONDS_AN_ITEM = 120


def map_isolated(work: Callable[[str], Any], items: Sequence[str]) -> dict[str, Any]:
    """Each item's JSON result, leaving out None and the items that kill their process."""
    results: list[Any] = []
    while len(results) < len(items):
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            _serve(work, items[len(results) :], writer)
        os.close(writer)
        with os.fdopen(reader) as lines:
            results.extend(json.loads(line) for line in lines if line.endswith("\n"))
        os.waitpid(child, 0)
        if len(results) < len(items):
            print(f"could not trace {items[len(results)]}: its process died", file=sys.stderr)
            results.append(None)
    return {item: results[index] for index, item in enumerate(items) if results[index] is not None}


def _serve(work: Callable[[str], Any], items: Sequence[str], writer: int) -> None:
    try:
        with os.fdopen(writer, "w") as lines:
            for item in items:
                signal.alarm(_SECONDS_AN_ITEM)
                print(json.dumps(work(item)), file=lines, flush=True)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)

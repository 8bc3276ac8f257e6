"""Spares a deeply recursive analysis most of its page faults.

CPython keeps frames in 16 kB chunks, and maps and unmaps one each time that a call crosses an edge. A frame
just over half the size of a larger chunk gets such a chunk, and the calls below it share the other half.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

_SLOTS = 2**17  # One megabyte, which is never touched.


def in_one_chunk(work: Callable[[], _Result]) -> _Result:
    return work()


in_one_chunk.__code__ = in_one_chunk.__code__.replace(co_stacksize=_SLOTS)

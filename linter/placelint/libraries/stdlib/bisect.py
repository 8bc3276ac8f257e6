"""`bisect`: searching and inserting in a sorted list."""

from __future__ import annotations

import bisect

from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.heapq import on_a_list


def bisect_module(_library: PythonLibrary) -> LibraryModule:
    names = [verb + side for verb in ("bisect", "insort") for side in ("", "_left", "_right")]
    return LibraryModule(
        "bisect", {name: on_a_list(getattr(bisect, name), writes="insort" in name) for name in names}
    )

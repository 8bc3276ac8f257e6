"""`site.addsitedir`, which puts a folder on `sys.path`."""

from __future__ import annotations

from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.sys import SearchPath


def site_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("site", {"addsitedir": SearchPath().append})

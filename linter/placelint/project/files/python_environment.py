"""A virtual or conda environment, read as files: its Python is never run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from glob import glob

from placelint.project.errors import UsageError
from placelint.project.files.disk import read_text_if_any

# Below a prefix: Linux, macOS and conda; Windows; Debian's system Python.
_LAYOUTS = (
    *("lib/python{}*/site-packages", "lib64/python{}*/site-packages", "lib/pypy{}*/site-packages"),
    "Lib/site-packages",
    *("local/lib/python{}*/dist-packages", "lib/python3/dist-packages"),
)
_SCRIPT_FOLDERS = ("bin", "Scripts")
_MINOR_VERSION = re.compile(r"\d\.\d+")
# The table in the module that setuptools writes for an editable install.
_EDITABLE_MAPPING = re.compile(r"(?m)^MAPPING\b[^=\n]*= *(\{.*\})$")


class PythonEnvironment:
    def __init__(self, site_folders: tuple[str, ...]) -> None:
        self.site_folders = site_folders

    @cached_property
    def import_path(self) -> tuple[str, ...]:
        """The folders that the environment adds to `sys.path`, in order."""
        folders = (each for site in self.site_folders for each in (site, *_named_by_pth_files(site)))
        return tuple(dict.fromkeys(folders))

    @cached_property
    def editable_packages(self) -> dict[str, str]:
        """Each package that an import hook finds, with its folder, or its module's path less `.py`."""
        finders = (path for site in self.site_folders for path in _matching(site, "__editable__*_finder.py"))
        return {name: path for finder in finders for name, path in _editable_mapping(finder).items()}

    def version_of(self, distribution: str) -> str | None:
        """The installed version, such as "2.15.1" for "tensorflow-cpu", however the name is spelt."""
        from importlib.metadata import distributions

        for found in distributions(name=distribution, path=list(self.import_path)):
            with suppress(OSError, ValueError, TypeError):  # Its metadata may be damaged.
                for version in found.metadata.get_all("Version") or ():
                    return str(version)
        return None


def open_environment(given: str) -> PythonEnvironment:
    """`given` is an environment's folder, its interpreter, or a folder that packages were installed into."""
    if "\0" in given or not os.path.lexists(given):
        raise UsageError(f"there is no Python environment at `{given}`; give its folder or its interpreter")
    folders = _site_folders(os.path.abspath(given))
    if not folders:
        raise UsageError(f"`{given}` is not a Python environment: it has no `site-packages` folder")
    return PythonEnvironment(folders)


def default_environment(root: str) -> PythonEnvironment | None:
    """The project's `.venv`, if it has one."""
    folder = os.path.join(root, ".venv")
    folders = _site_folders(folder) if os.path.isdir(folder) else ()
    return PythonEnvironment(folders) if folders else None


def _site_folders(path: str) -> tuple[str, ...]:
    # A virtual environment's interpreter is a link out of it, so links are followed only as a last resort.
    prefix = _prefix_of(path)
    lines = read_text_if_any(os.path.join(prefix, "pyvenv.cfg")).splitlines()
    settings = {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}
    interpreter = "" if os.path.isdir(path) else os.path.basename(os.path.realpath(path))
    version = _MINOR_VERSION.search(settings.get("version") or settings.get("version_info") or interpreter)
    minor = version[0] if version else ""
    folders = _below(prefix, minor) or _below(_prefix_of(os.path.realpath(path)), minor)
    if settings.get("include-system-site-packages", "").lower() == "true" and "home" in settings:
        folders += _below(_prefix_of(os.path.join(settings["home"], "python")), minor)
    if not folders and (path.endswith("-packages") or _matching(path, "*.*-info")):
        folders = [path]
    return tuple(dict.fromkeys(map(os.path.realpath, folders)))


def _prefix_of(path: str) -> str:
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return os.path.dirname(folder) if os.path.basename(folder) in _SCRIPT_FOLDERS else folder


def _below(prefix: str, minor_version: str) -> list[str]:
    return [folder for layout in _LAYOUTS for folder in _matching(prefix, layout.format(minor_version))]


def _matching(folder: str, pattern: str) -> list[str]:
    names = [] if "\0" in folder else glob(pattern, root_dir=folder)
    return [os.path.join(folder, name) for name in sorted(names)]


def _named_by_pth_files(site: str) -> Iterator[str]:
    """A line that is a comment or an import names no folder, and so is passed over."""
    for path in _matching(site, "*.pth"):
        for line in read_text_if_any(path).splitlines():
            if line.strip() and os.path.isdir(folder := os.path.join(site, line.rstrip())):
                yield os.path.realpath(folder)


def _editable_mapping(finder: str) -> dict[str, str]:
    from ast import literal_eval

    if found := _EDITABLE_MAPPING.search(read_text_if_any(finder)):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return {str(name): os.path.realpath(path) for name, path in dict(literal_eval(found[1])).items()}
    return {}

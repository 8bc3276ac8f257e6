"""Where a file's imports lead."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from placelint.project.files.disk import folders_up, read_bytes
from placelint.project.files.documents import is_notebook
from placelint.project.index.indexed_files import IndexedFiles
from placelint.project.index.outline import Mark

# A mere folder of this name, or a file in a guessed root, does not hide the installed module.
_INSTALLED = sys.stdlib_module_names | {"absl", "keras", "numpy", "tensorflow"}
_NAMESPACE_DEPTH = 4
_MOST_NAMES_TO_SEARCH_FOR = 8


class Location(NamedTuple):
    path: str | None  # None for a namespace package.
    folders: tuple[str, ...] = ()  # Where its submodules are.


class ImportPath(NamedTuple):
    """What stands in for `sys.path`."""

    certain: tuple[str, ...]  # The script's folder.
    guessed: tuple[str, ...]


class Home(NamedTuple):
    """How a file is run or imported."""

    module: str
    search_path: ImportPath
    is_in_package: bool


class ImportResolver:
    def __init__(self, files: IndexedFiles, source_roots: Sequence[str]) -> None:
        self._files = files
        self._roots = (files.root, os.path.join(files.root, "src"), *source_roots)
        self.from_root = ImportPath((), (*self._roots, files.working_folder))
        self._children: dict[tuple[tuple[str, ...], str], Location | None] = {}
        self._located: dict[ImportPath, dict[str, Location | None]] = {}
        self._homes: dict[str, Home] = {}
        self._surroundings: dict[str, tuple[str, tuple[str, ...]]] = {}

    def locate(self, name: str, search_path: ImportPath) -> Location | None:
        located = self._located.setdefault(search_path, {})
        if name not in located:
            package, _, last = name.rpartition(".")
            if package:
                parent = self.locate(package, search_path)
                located[name] = parent and self.child(parent.folders, last)
            elif name in _INSTALLED:
                found = None if name in sys.builtin_module_names else self.child(search_path.certain, name)
                located[name] = found if found and found.path else None
            else:
                located[name] = self.child(search_path.certain + search_path.guessed, name)
                if located[name] is None and name == os.path.basename(self._files.root):
                    located[name] = self._root_as_package()
                located[name] = located[name] or self._in_distribution(name)
        return located[name]

    def _in_distribution(self, name: str) -> Location | None:
        """A folder of the root with its own `setup.py` or `pyproject.toml` is there to be installed."""
        found = [each for folders in self._distributions if (each := self.child(folders, name)) and each.path]
        return found[0] if len(found) == 1 and name != "setup" else None

    @cached_property
    def _distributions(self) -> list[tuple[str, str]]:
        listing = self._files.listing
        return [
            (folder, os.path.join(folder, "src"))
            for folder in listing(self._files.root).folders.values()
            if "__init__.py" not in listing(folder).files
            and not listing(folder).files.keys().isdisjoint(("setup.py", "pyproject.toml"))
        ]

    def _root_as_package(self) -> Location | None:
        """A project may import its own folder by name, unless that name is an installed library's."""
        root = self._files.root
        prefix, files = os.path.basename(root) + ".", self._files.listing(root).files
        initializer = files.get("__init__.py")
        scripts = (path for name, path in files.items() if name.endswith(".py"))
        members = (
            name.split(".")[1]
            for path in scripts
            for name in self._files.outline(path).imports
            if name.startswith(prefix)
        )
        is_imported = initializer or any(self.child((root,), member) for member in members)
        return Location(initializer, (root,)) if is_imported else None

    def child(self, folders: tuple[str, ...], name: str) -> Location | None:
        """Follows Python: in each folder a package beats a module, and a namespace package comes last."""
        if (folders, name) not in self._children:
            self._children[folders, name] = self._find_child(folders, name)
        return self._children[folders, name]

    def _find_child(self, folders: tuple[str, ...], name: str) -> Location | None:
        portions = []
        for folder in folders:
            listing = self._files.listing(folder)
            inner = listing.folders.get(name)
            if inner and (initializer := self._files.listing(inner).files.get("__init__.py")):
                return Location(initializer, (inner,))
            if module := listing.files.get(name + ".py"):
                return Location(module)
            if inner and self._holds_python(inner, _NAMESPACE_DEPTH):
                portions.append(inner)
        return Location(None, tuple(portions)) if portions else None

    def _holds_python(self, folder: str, depth: int) -> bool:
        files, folders = self._files.listing(folder)
        return any(name.endswith(".py") for name in files) or (
            depth > 0 and any(self._holds_python(inner, depth - 1) for inner in folders.values())
        )

    def home(self, path: str) -> Home:
        if path not in self._homes:
            self._homes[path] = self._find_home(path)
        return self._homes[path]

    def _find_home(self, path: str) -> Home:
        folder = os.path.dirname(path)
        base, guessed = self._surroundings_of(folder)
        outline = self._files.outline(path)
        levels = max((len(name) - len(name.lstrip(".")) for name in outline.imports), default=0)
        while levels > folder[len(base) :].count(os.sep) and base != os.path.dirname(base):
            base = os.path.dirname(base)  # Its relative imports reach into a namespace package.
        parts = os.path.splitext(path[len(base) :].lstrip(os.sep))[0].split(os.sep)
        module = ".".join(part.replace(".", "_") for part in parts).removesuffix(".__init__")
        if base == folder:
            return Home(module, ImportPath((folder,), guessed), is_in_package=False)
        as_module = ImportPath((), tuple(dict.fromkeys([base, *guessed, folder])))
        is_script = outline.marks & (Mark.HAS_MAIN_GUARD | Mark.ACTS_AT_TOP_LEVEL) and not levels
        own_package = (name.split(".", 2) for name in outline.imports if name.startswith(parts[0] + "."))
        if any(self.locate(".".join(name[:2]), as_module) for name in own_package):
            return Home(module, as_module, is_in_package=True)
        # It does not import its top package by name, so it may be run from inside any package above it.
        above = [] if levels else folders_up(os.path.dirname(folder), base)[:-1]
        first = (folder, *guessed) if is_script else as_module.guessed
        return Home(module, ImportPath((), tuple(dict.fromkeys([*first, *above]))), is_in_package=True)

    def _surroundings_of(self, folder: str) -> tuple[str, tuple[str, ...]]:
        """The folder above the top package, and every folder that the file's imports may start from."""
        if folder not in self._surroundings:
            base = folder
            while "__init__.py" in self._files.listing(base).files and base != os.path.dirname(base):
                base = os.path.dirname(base)
            between, parent = [], base
            while (parent := os.path.dirname(parent)).startswith(self._files.root + os.sep):
                between += [parent, *filter(None, [self._files.listing(parent).folders.get("src")])]
            self._surroundings[folder] = base, tuple(dict.fromkeys([*self._roots, base, *between]))
        return self._surroundings[folder]


class ImportGraph:
    """Which files may import which, judged from their text."""

    def __init__(self, files: IndexedFiles, resolver: ImportResolver, paths: Sequence[str]) -> None:
        self._files = files
        self._resolver = resolver
        self._paths = paths
        self._imports: dict[str, tuple[str, ...]] = {}
        self._acting: dict[str, tuple[str, ...]] = {}

    def imports(self, path: str) -> tuple[str, ...]:
        if path not in self._imports:
            self._imports[path] = tuple(dict.fromkeys(self._find_imports(path)))
        return self._imports[path]

    def _find_imports(self, path: str) -> Iterator[str]:
        home, outline = self._resolver.home(path), self._files.outline(path)
        for name in outline.imports:
            first, *rest = name.lstrip(".").split(".")
            if name.startswith("."):
                folder = path
                for _ in range(len(name) - len(name.lstrip("."))):
                    folder = os.path.dirname(folder)
                yield from filter(None, [self._files.listing(folder).files.get("__init__.py")])
                location = self._resolver.child((folder,), first)
            else:
                location = self._resolver.locate(first, home.search_path)
                if location is None and first not in _INSTALLED and self._may_change_path(path):
                    location = self._resolver.child(self._folders, first)
            for part in [*rest, ""]:
                if location is None:
                    break
                if location.path:
                    yield location.path
                location = self._resolver.child(location.folders, part) if location.folders else None

    def _may_change_path(self, path: str) -> bool:
        """By itself, or through a helper beside it such as `_init_paths.py`."""
        outline, beside = self._files.outline(path), self._files.listing(os.path.dirname(path)).files
        helpers = (beside.get(name + ".py") for name in outline.imports if "." not in name)
        return any(self._files.outline(file).marks & Mark.CHANGES_PATH for file in (path, *helpers) if file)

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        folders = {os.path.dirname(path) for path in self._paths}
        return tuple(sorted(folders | {os.path.dirname(folder) for folder in folders - {self._files.root}}))

    def closure(self, path: str) -> Iterator[str]:
        """The file and all that it imports, nearest first."""
        queue, seen = [path], {path}
        for file in queue:
            yield file
            for imported in self.imports(file):
                if imported not in seen:
                    seen.add(imported)
                    queue.append(imported)

    @cached_property
    def is_mostly_for_version_1(self) -> bool:
        """Whether most files that import TensorFlow need version 1, and none needs version 2."""
        plain = old = 0
        for path in self._paths:
            marks = self._files.outline(path).marks
            if marks & (Mark.NEEDS_VERSION_2 | Mark.NEEDS_KERAS_3):
                return False
            plain += bool(marks & (Mark.IMPORTS_PLAINLY | Mark.IMPORTS_COMPAT))
            old += bool(marks & Mark.NEEDS_VERSION_1)
        return 2 * old > plain

    def acting_files(self, path: str) -> tuple[str, ...]:
        """Those in the file's closure whose import does more than define names, the deepest first."""
        if path not in self._acting:
            acts = (
                file for file in self.closure(path) if self._files.outline(file).marks & Mark.ACTS_ON_IMPORT
            )
            self._acting[path] = tuple(acts)[::-1]
        return self._acting[path]

    def is_imported(self, path: str) -> bool:
        return any(self._direct_importers({path}, skip={path}))

    def importers(self, targets: Collection[str]) -> set[str]:
        """The other files that import any of these, directly or not."""
        reached, frontier = set(targets), {path for path in targets if not is_notebook(path)}
        while frontier and not reached.issuperset(self._paths):
            frontier = set(self._direct_importers(frontier, skip=reached))
            reached |= frontier
        return reached.difference(targets)

    def _direct_importers(self, targets: set[str], skip: set[str]) -> Iterator[str]:
        words = {os.path.splitext(os.path.basename(path))[0] for path in targets}
        candidates: Iterable[str] = self._paths
        # Searching for the names first spares most files the cost of resolving their imports.
        if "__init__" not in words and (len(words) <= _MOST_NAMES_TO_SEARCH_FOR or not self._texts):
            candidates = dict.fromkeys(path for word in words for path in self._files_naming(word))
        return (
            path for path in candidates if path not in skip and not targets.isdisjoint(self.imports(path))
        )

    def _files_naming(self, word: str) -> list[str]:
        spelt = word.encode() if word.isascii() else b""  # Any other depends on the file's encoding.
        return [
            *self._files_by_word.get(word, ()),
            *(path for path, text in self._texts.items() if spelt in text),
        ]

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        """The files with no outline. Outlines cost more than one search, and repay that only if kept."""
        files = self._files
        if files.cache.is_enabled:
            files.prepare_outlines(self._paths)
            return {}
        unknown = (path for path in self._paths if not files.has_outline(path))
        return {path: self._text_of(path) for path in unknown}

    def _text_of(self, path: str) -> bytes:
        if is_notebook(path) or path in self._files.buffers:
            return self._files.document(path, keep=False).source.text.encode(errors="replace")
        try:
            return read_bytes(path)
        except OSError:
            return b""

    @cached_property
    def _files_by_word(self) -> dict[str, list[str]]:
        """The files with an outline, by each word in their imports."""
        texts, found = self._texts, defaultdict(list)
        for path in self._paths:
            if path not in texts:
                for word in set(".".join(self._files.outline(path).imports).split(".")):
                    found[word].append(path)
        return found

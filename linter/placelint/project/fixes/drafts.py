"""The projects with some files edited in memory."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from placelint.project.files.disk import is_within
from placelint.project.files.documents import read_content
from placelint.project.fixes.rewriting import rewritten
from placelint.project.projects import Invocation, Project, open_projects

if TYPE_CHECKING:
    from placelint.messages.findings import Span
    from placelint.project.config.options import Options
    from placelint.source import Source


class Draft:
    """It keeps its reports, and inherits those that its edits leave valid."""

    def __init__(
        self, paths: Sequence[str], context: Invocation, *, edits_only_buffers: bool = False
    ) -> None:
        self._edits_only_buffers = edits_only_buffers
        self.paths = paths  # Those that the caller named.
        self.context = context._replace(reports=ChainMap({}, *getattr(context.reports, "maps", ())))
        self.originals: dict[str, bytes | str] = {}  # What each edited file held before any edit.
        self._projects: dict[str, list[Project]] = {}

    def projects(self, also: Iterable[str] = (), options: Options | None = None) -> list[Project]:
        """Those of the named paths, with further files or under other options."""
        paths = list(dict.fromkeys((*self.paths, *sorted(also))))
        context = self.context._replace(options=options or self.context.options)
        key = repr((paths, context.options))
        if key not in self._projects:
            self._projects[key] = open_projects(paths, context)
        return self._projects[key]

    def source(self, path: str) -> Source:
        return self._home(path).files.document(path).source

    def may_edit(self, path: str) -> bool:
        """Whether it is the user's own: named, or else in the project and neither excluded nor ignored."""
        if self._edits_only_buffers and path not in self.context.buffers:
            return False
        project = self._home(path)
        return path in project.named or path in project.paths

    def edited(self, edits: Iterable[Span]) -> Draft | None:
        """None if a file cannot hold its edits, or has changed since it was analysed."""
        by_path: dict[str, list[Span]] = {}
        for edit in edits:
            by_path.setdefault(edit.path, []).append(edit)
        buffers, originals = dict(self.context.buffers), dict(self.originals)
        for path, own in by_path.items():
            content = read_content(path, buffers.get(path))
            if content.digest != self._home(path).files.document(path).digest:
                return None
            if (new := rewritten(path, content.data, own)) is None:
                return None
            originals.setdefault(path, content.data)
            buffers[path] = new
        context = self.context._replace(buffers=buffers)
        draft = Draft(self.paths, context, edits_only_buffers=self._edits_only_buffers)
        draft.originals = originals
        return draft

    def _home(self, path: str) -> Project:
        projects = self.projects()
        around = [project for project in projects if is_within(path, project.root)]
        return max(around or projects, key=lambda project: len(project.root))

"""The open documents, and keeping what is known about them up to date."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from itertools import filterfalse

from placelint.messages.findings import Finding, Omission, Span
from placelint.project.files.documents import is_notebook
from placelint.server.documents import OpenDocument
from placelint.server.process import Worker
from placelint.server.questions import Answer, Check, Checked, Hints, Hover, Prove, Proved, Refusal, Snapshot
from placelint.server.settings import EditorSettings
from placelint.settings_files import is_settings_file

_SECONDS_BEFORE_THE_REST = 0.3  # While the user types, only the edited file is checked.


class EditorSession:
    """Each open file is checked by itself, with the programs that import it."""

    def __init__(self, worker: Worker, settings: EditorSettings, on_checked: Callable[[str], None]) -> None:
        self.settings = settings
        self.documents: dict[str, OpenDocument] = {}  # By real path, the latest to change last.
        self.results: dict[str, Checked] = {}
        self.unchecked: set[str] = set()  # Edited since their results were made.
        self._worker = worker
        self._on_checked = on_checked
        self.number = 0  # Changes whenever an answer might.
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._proved: dict[tuple[str, str, int], Proved] = {}  # By the finding's identity.
        self._requests: set[asyncio.Task[Answer]] = set()

    def put(self, path: str, document: OpenDocument) -> None:
        is_edit = self.documents.pop(path, None) is not None
        self.documents[path] = document
        if not is_settings_file(path):
            self.unchecked.add(path)
        self._drop_mentions(path)
        self.recheck(self.settings.debounce if is_edit else 0)

    def close(self, path: str) -> None:
        del self.documents[path]
        self.results.pop(path, None)
        self.unchecked.discard(path)
        if is_notebook(path):  # Its cells have no address any more.
            self._drop_mentions(path)
        self.recheck()

    def close_all(self) -> None:
        self.documents.clear()
        self.results.clear()
        self.recheck()

    def recheck(self, delay: float = 0) -> None:
        """Abandons the work in hand."""
        self.number += 1
        for task in (*self._checks.values(), *self._requests):
            task.cancel()
        self._checks, self._proved = {}, {}
        previous = None
        # An open settings file is not checked itself, but the programs see its text.
        for index, path in enumerate(filterfalse(is_settings_file, reversed(self.documents))):
            pause = (delay, _SECONDS_BEFORE_THE_REST)[index] if index < 2 else 0
            previous = self._checks[path] = asyncio.create_task(self._check(path, previous, pause))

    async def settled(self, path: str) -> bool:
        """Waits for the file's result to be up to date. False if the file is not open."""
        while path in self._checks and not self._checks[path].done():
            await asyncio.wait([self._checks[path]])
        return path in self.results

    async def hints(self, path: str) -> list[Span]:
        while await self.settled(path):
            number = self.number
            spans = await self._spans(Hints(self._snapshot(), path, self.results[path].programs))
            if number == self.number:
                return spans
        return []

    async def hover(self, path: str, line: int, column: int, *, is_markdown: bool) -> list[Span]:
        document = self.documents.get(path)
        if not await self.settled(path) or self.documents[path] is not document:
            return []
        programs = self.results[path].programs
        return await self._spans(Hover(self._snapshot(), path, programs, line, column, is_markdown))

    async def fixes(self, finding: Finding, *, may_prove: bool) -> Proved | None:
        """None if no proof has been tried for the text as it is now."""
        if not finding.proposals:
            return Proved(())
        owners = (path for path, result in self.results.items() if finding.identity in _identities(result))
        if may_prove and finding.identity not in self._proved and (path := next(owners, None)):
            number, answer = self.number, await self._request(Prove(self._snapshot(), path, finding))
            if isinstance(answer, Proved) and number == self.number:
                self._proved[finding.identity] = answer
        return self._proved.get(finding.identity)

    async def fix_all(self, path: str) -> Proved | None:
        """The file must have been checked."""
        proposals = (each for finding in self.results[path].findings for each in finding.proposals)
        if not any(proposal.safety == "safe" for proposal in proposals):
            return None
        answer = await self._request(Prove(self._snapshot(), path, None))
        return answer if isinstance(answer, Proved) else None

    async def _spans(self, question: Hints | Hover) -> list[Span]:
        answer = await self._request(question)
        return answer if isinstance(answer, list) else []

    async def _request(self, question: Hints | Hover | Prove) -> Answer | None:
        """Gives up at the next change, so that stale work never holds up a check."""
        asking = asyncio.create_task(self._worker.ask(question))
        self._requests.add(asking)
        try:
            await asyncio.wait([asking])
        finally:
            self._requests.remove(asking)
            asking.cancel()
        return None if asking.cancelled() else asking.result()

    def _snapshot(self) -> Snapshot:
        buffers = {path: document.text for path, document in self.documents.items()}
        return Snapshot(self.number, self.settings.options, buffers)

    async def _check(self, path: str, previous: asyncio.Task[None] | None, pause: float) -> None:
        if previous is not None:
            await asyncio.wait([previous])
        await asyncio.sleep(pause)
        answer = await self._worker.ask(Check(self._snapshot(), path))
        if isinstance(answer, Refusal):
            first_line = {(path, 1): self.documents[path].line_text(1)}
            answer = Checked((), (Omission(path, 1, answer.reason),), (), first_line)
        assert isinstance(answer, Checked)
        self.results[path] = answer
        self.unchecked.discard(path)
        self._on_checked(path)

    def _drop_mentions(self, path: str) -> None:
        """What other files' results say about a changed file may now point at the wrong lines."""
        for other, result in self.results.items():
            self.results[other] = result._replace(
                findings=tuple(each for each in result.findings if path not in _paths(each)),
                incomplete=tuple(each for each in result.incomplete if each.path != path),
                blind_spots=tuple(each for each in result.blind_spots if each.path != path),
                lines={place: text for place, text in result.lines.items() if place[0] != path},
            )


def _identities(result: Checked) -> Iterator[tuple[str, str, int]]:
    return (finding.identity for finding in result.findings)


def _paths(finding: Finding) -> Iterator[str]:
    return (span.path for span in (finding.span, *finding.related, *finding.chain, *finding.replacement))

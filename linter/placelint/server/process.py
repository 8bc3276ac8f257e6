"""The server's hold on its worker, which it starts again after a crash."""

from __future__ import annotations

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from placelint.server.questions import LENGTH, Answer, Question, Refusal, packed

# A worker cannot give up a question at every point. Past this, starting another is the quicker.
_SECONDS_TO_GIVE_UP = 1.5
_MOST_SECONDS_TO_GIVE_UP = 30.0


class Worker:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._turn = asyncio.Lock()
        self._process: Process | None = None
        self._is_killed = False
        self._patience = _SECONDS_TO_GIVE_UP
        self._answer: asyncio.Task[Answer] | None = None

    async def ask(self, question: Question) -> Answer:
        """Cancelling the call cancels the work."""
        async with self._turn:
            if self._answer is not None:
                await asyncio.wait([self._answer])
            try:
                process = await self._running()
            except OSError as problem:
                return Refusal(f"cannot start the analysis: {problem}")
            assert process.stdin is not None
            process.stdin.write(packed(question))
            answer = self._answer = asyncio.create_task(_read_answer(process))
            try:
                return await asyncio.shield(answer)
            except asyncio.CancelledError:
                process.stdin.write(packed(None))
                timer = asyncio.get_running_loop().call_later(self._patience, self._give_up)
                answer.add_done_callback(lambda _: timer.cancel())
                raise

    async def close(self) -> None:
        if self._process is not None:
            self._kill()
            await self._process.wait()

    async def _running(self) -> Process:
        if self._is_killed:
            await self.close()
        if self._process is None or self._process.returncode is not None:
            self._is_killed = False
            # Without -P, a file of the project could be imported in place of a library.
            command = sys.executable, "-P", "-m", f"{__package__}.worker"
            folder = self._folder if os.path.isdir(self._folder) else None
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, cwd=folder
            )
        return self._process

    def _give_up(self) -> None:
        # The first look at a large project is slow too, and must get to finish while the user types.
        self._patience = min(2 * self._patience, _MOST_SECONDS_TO_GIVE_UP)
        self._kill()

    def _kill(self) -> None:
        assert self._process is not None
        self._is_killed = True
        with suppress(ProcessLookupError):
            self._process.kill()


async def _read_answer(process: Process) -> Answer:
    assert process.stdout is not None
    try:
        (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
        answer: Answer = pickle.loads(await process.stdout.readexactly(length))
    except asyncio.IncompleteReadError:
        code = await process.wait()
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return Refusal(f"the analysis crashed ({cause})")
    return answer

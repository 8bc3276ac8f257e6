"""The process that analyses: it reads questions on standard input, and answers each in turn."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread

from placelint.server.answering import Analyst
from placelint.server.interrupting import Effort
from placelint.server.questions import LENGTH, Question, packed

_OBJECTS_BEFORE_COLLECTING = 500_000  # More than an ordinary question makes.


def _listen(questions: SimpleQueue[tuple[Question, Effort]]) -> None:
    attempt = Effort()
    try:
        while header := sys.stdin.buffer.read(LENGTH.size):
            question = pickle.loads(sys.stdin.buffer.read(*LENGTH.unpack(header)))
            if question is None:
                Thread(target=attempt.withdraw, daemon=True).start()
            else:
                questions.put((question, attempt := Effort()))
    finally:
        os._exit(0)  # The server is gone, and nobody wants the work in hand.


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A rule from another package may print.
    questions: SimpleQueue[tuple[Question, Effort]] = SimpleQueue()
    Thread(target=_listen, args=(questions,), daemon=True).start()
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    analyst, modules = Analyst(), 0
    while True:
        answers.write(packed(analyst.answer(*questions.get())))
        answers.flush()
        # Collecting between questions, and never what imports made, keeps pauses out of the answers.
        if len(sys.modules) > modules:
            modules = len(sys.modules)
            analyst.forget_placements()
            gc.collect()
            gc.freeze()
        elif questions.empty():
            gc.collect()


if __name__ == "__main__":
    _serve()

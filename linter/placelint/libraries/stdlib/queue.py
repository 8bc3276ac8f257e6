"""`queue`. Which item a thread gets depends on timing, so it is unknown."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, sources_of
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.thread_activity import wake_sleepers
from placelint.libraries.stdlib.threading import Signal


class Queue(Signal):
    """Any of its queues. A thread that asks for an item waits until one has been put in."""

    _item = Unknown("an item of a queue")

    def put(self, item: Value, *_arguments: Value, **_options: Value) -> None:
        self._item = Unknown(self._item.origin, sources_of([self._item, item]))
        self._give()

    def get(self, *_arguments: Value, **_options: Value) -> Unknown:
        self._wait()
        return self.get_nowait()

    def get_nowait(self) -> Unknown:
        return Unknown(self._item.origin, self._item.sources)

    def qsize(self) -> Unknown:
        return Unknown("how full a queue is")

    def join(self) -> None:
        wake_sleepers()

    put_nowait, empty, full = put, qsize, qsize
    task_done = nothing


def queue_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "queue", dict.fromkeys(("Queue", "LifoQueue", "PriorityQueue", "SimpleQueue"), Queue)
    )

"""What one pass through a loop changed, so that it can be forgotten when the trip count is unknown."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable

from placelint.interpreter.values import NOTHING, PRIMITIVES, Model, Unknown, Value, more, sources_of

_CAUSE = "changed by a loop of unknown length"


class Journal:
    def __init__(self) -> None:
        self._entries: dict[tuple[int, Hashable], tuple[dict[Value, Value], Hashable, Value]] = {}
        self._resized: dict[int, Value] = {}
        self._fresh: dict[int, Value] = {}
        self._counters: dict[Hashable, Callable[[], None]] = {}

    def created(self, container: Value) -> None:
        """Each pass makes this container anew, so its contents stay known."""
        self._fresh[id(container)] = container

    def storing(self, mapping: dict[Value, Value], key: Hashable) -> None:
        if id(mapping) not in self._fresh and (id(mapping), key) not in self._entries:
            self._entries[id(mapping), key] = (mapping, key, dict.get(mapping, key, NOTHING))

    def resizing(self, container: Value) -> None:
        if id(container) not in self._fresh and id(container) not in self._resized:
            self._resized[id(container)] = (container, _size(container))

    def advancing(self, key: Hashable, forget: Callable[[], None]) -> None:
        """A model's own counter moved; `forget` makes it unknown."""
        self._counters[key] = forget

    def forget(self) -> None:
        changed: list[tuple[Value, Hashable, Value, Value]] = [
            (mapping, key, old, new)
            for mapping, key, old in self._entries.values()
            if id(mapping) not in self._fresh and (new := dict.get(mapping, key, old)) is not old
        ]
        # With no counter in play, every pass computes much the same, and the first stands for the last.
        counted = any(type(old) in (int, float, str) for _, _, old, _ in changed)
        for mapping, key, old, new in changed:
            if type(new) in (list, tuple) and type(old) is type(new) and len(new) != len(old):
                kept = new if len(new) > len(old) else [Unknown(_CAUSE, sources_of(new))]
                dict.__setitem__(mapping, key, type(new)([*kept, more()]))
            carried = old is not NOTHING and type(new) in PRIMITIVES
            if carried or (counted and (type(new) in PRIMITIVES or isinstance(new, Model))):
                dict.__setitem__(mapping, key, Unknown(_CAUSE, sources_of([new])))
        for container, size in self._resized.values():
            if isinstance(container, list) and _size(container) < size:
                list.__init__(container, [Unknown(_CAUSE, sources_of(container))])
            if not isinstance(container, dict) or _size(container) != size:
                leave_open(container, _CAUSE)
        for forget in self._counters.values():
            forget()


def _size(container: Value) -> int:
    """A subclass's own `__len__` may answer with an unknown."""
    kind: Value = next((each for each in (list, dict, set) if isinstance(container, each)), type(container))
    return int(kind.__len__(container))


def leave_open(container: Value, reason: str) -> None:
    """Marks a list, set or dictionary as one that may hold more, and runs no method of a user's subclass."""
    if isinstance(container, list):
        list.append(container, more())
    elif isinstance(container, set):
        set.add(container, more())
    elif isinstance(container, OrderedDict):  # It lists only the keys that its own method has added.
        OrderedDict.__setitem__(container, more(), Unknown(reason))
    elif isinstance(container, dict):
        dict.__setitem__(container, more(), Unknown(reason))


class Journals:
    """Tells the journal of each loop in progress about every change."""

    def __init__(self) -> None:
        self.journals: list[Journal] = []
        self.closed_prefixes: dict[int, tuple[Value, int]] = {}  # How much of a long list holds no MORE.
        # By id, the lists whose maker wants to see each index. It gives the item, or NOTHING for the usual.
        self.index_watchers: dict[int, Callable[[int], Value]] = {}

    def store(self, mapping: dict[Value, Value], key: Hashable, value: Value) -> None:
        for journal in self.journals:
            journal.storing(mapping, key)
        mapping[key] = value

    def created(self, container: Value) -> Value:
        for journal in self.journals:
            journal.created(container)
        return container

    def resizing(self, container: Value, *, by_appending: bool = False) -> None:
        if not by_appending:
            self.closed_prefixes.pop(id(container), None)
        for journal in self.journals:
            journal.resizing(container)

    def advancing(self, key: Hashable, forget: Callable[[], None]) -> None:
        for journal in self.journals:
            journal.advancing(key, forget)

"""What one pass through a loop changed, so that it can be forgotten when the trip count is unknown."""

from __future__ import annotations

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
            _leave_open(container, size)
        for forget in self._counters.values():
            forget()


def _size(container: Value) -> int:
    """A subclass's own `__len__` may answer with an unknown."""
    kind: Value = next((each for each in (list, dict, set) if isinstance(container, each)), type(container))
    return int(kind.__len__(container))


def _leave_open(container: Value, size_before: int) -> None:
    if isinstance(container, list):
        if _size(container) < size_before:
            list.__init__(container, [Unknown(_CAUSE, sources_of(container))])
        list.append(container, more())
    elif isinstance(container, set):
        set.add(container, more())
    elif isinstance(container, dict) and _size(container) != size_before:
        container[more()] = Unknown(_CAUSE)

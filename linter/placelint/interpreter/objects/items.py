"""Subscripts, on containers that may be open and with keys that may be unknown."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from itertools import islice

from placelint.interpreter.objects.attributes import is_visible
from placelint.interpreter.objects.candidates import picked_from_table
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.objects.iteration import collect
from placelint.interpreter.objects.unseen_writes import allow_for_write
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    Model,
    Unknown,
    Value,
    as_key,
    is_open,
    is_vague,
    may_equal,
    more,
    sources_of,
    unknown_from,
)
from placelint.source import HOLE

_MOST_CANDIDATES = 256
_BUILTIN = (list, tuple, dict, str, bytes, range)


def is_builtin(container: Value, method: str) -> bool:
    """Whether Python's own containers supply the method, and not the user or a model."""
    if type(container) in _BUILTIN:
        return True
    supplied = getattr(type(container), method, None)
    return (
        isinstance(container, _BUILTIN)
        and type(supplied) is not UserFunction
        and not hasattr(supplied, "__code__")
    )


def get_item(container: Value, index: Value) -> Value:
    if is_builtin(container, "__getitem__"):
        return get_builtin_item(container, index)
    if isinstance(container, type) and not hasattr(type(container), "__getitem__"):
        return container  # A generic alias, such as `list[int]`.
    if not isinstance(container, Unknown) and not is_visible(container):
        return Unknown("an item")
    if isinstance(container, Model) and not hasattr(type(container), "__getitem__"):
        return unknown_from("an item", container)
    try:
        return container[index]
    except Exception as error:
        return current().fail(error)


def get_builtin_item(container: Value, index: Value) -> Value:
    try:
        if isinstance(container, dict):
            index = as_key(index)
            if not dict.__contains__(container, index) and (is_vague(index) or is_open(container)):
                if not is_vague(index):
                    current().importer.ask_what_was_registered(container)
                if isinstance(container, defaultdict) and not is_open(container):
                    forget_items(container)  # The lookup may have added an entry.
                found = _any_of(list(islice(dict.values(container), _MOST_CANDIDATES)), index)
                return (
                    picked_from_table(found.part_of(container), container)
                    if isinstance(found, Unknown)
                    else found
                )
            return dict.__getitem__(container, index)
        if isinstance(index, slice):
            return _slice(container, index)
        if not isinstance(index, int):
            if isinstance(index, Unknown | Model):
                table = container if isinstance(container, list | tuple) else []
                found = _any_of(table, index)
                return picked_from_table(found, table) if isinstance(found, Unknown) else found
        elif not _is_certain(container, index):
            current().importer.ask_what_was_registered(container)
            return unknown_from("an item of an open sequence", container)
        elif (watcher := current().index_watchers.get(id(container))) and (
            item := watcher(index)
        ) is not NOTHING:
            return item
        return _base(container).__getitem__(container, index)
    except Exception as error:
        return current().fail(error)


def _base(container: Value) -> Value:
    if type(container) in _BUILTIN:
        return type(container)
    return next(cls for cls in _BUILTIN if isinstance(container, cls))


def _any_of(items: Value, index: Value) -> Value:
    """One of the items. A lone constant is the same whichever index picks it."""
    if (
        0 < len(items) < _MOST_CANDIDATES
        and type(items[0]) in PRIMITIVES
        and all(item is items[0] for item in items)
    ):
        return items[0]
    for item in islice(items, _MOST_CANDIDATES):
        if type(item) is list and not item:
            item.append(more())  # An empty list is looked up in order to add to it.
    return Unknown(index.origin if isinstance(index, Unknown) else "an item", sources_of(items))


def _is_certain(sequence: Value, index: int) -> bool:
    """Whether nothing of unknown length lies between the index and the end that it counts from."""
    if isinstance(sequence, str):
        return HOLE not in sequence or HOLE not in (sequence[: index + 1] if index >= 0 else sequence[index:])
    if not is_open(sequence):
        return True
    passed = _base(sequence).__getitem__(sequence, slice(index + 1) if index >= 0 else slice(index, None))
    return not is_open(passed)


def _slice(sequence: Value, span: slice) -> Value:
    bounds = (span.start, span.stop, span.step)
    known = all(bound is None or isinstance(bound, int) for bound in bounds)
    if known and not (HOLE in sequence if isinstance(sequence, str) else is_open(sequence)):
        current().spend(0 if isinstance(sequence, range) else len(sequence) // 100)
        return _base(sequence).__getitem__(sequence, span)
    if known and span.step in (None, -1):
        cuts = [bound - (bound > 0) for bound in bounds[:2] if bound]
        if all(_is_certain(sequence, cut) for cut in cuts) and (span.step is None or not cuts):
            return _base(sequence).__getitem__(sequence, span)
    return HOLE if isinstance(sequence, str) else unknown_from("a slice", *bounds, sequence)


def set_item(container: Value, index: Value, value: Value) -> None:
    if isinstance(container, Unknown):
        allow_for_write(container, index)
        if type(index) not in PRIMITIVES or is_vague(index):
            container.forget_stored()
        elif container is not MORE:
            container.derived.pop(index, None)
            current().store(container.derived, ("[]", index), value)
    elif is_builtin(container, "__setitem__"):
        set_builtin_item(container, index, value)
    elif is_visible(container) and not isinstance(container, type):
        try:
            container[index] = value
        except Exception as error:
            if not isinstance(container, Model) or hasattr(type(container), "__setitem__"):
                current().fail(error)


def set_builtin_item(container: Value, index: Value, value: Value) -> None:
    machine = current()
    try:
        if isinstance(container, dict):
            _set_entry(container, index, value)
        elif isinstance(index, slice) and not is_vague([index.start, index.stop, index.step]):
            added = collect(value)
            machine.closed_prefixes.pop(id(container), None)
            list.__setitem__(
                container, index, [more()] if machine.too_large(len(container) + len(added)) else added
            )
        elif isinstance(index, int) and _is_certain(container, index):
            list.__setitem__(container, index, value)
            if machine.journals:
                machine.advancing((id(container), index), lambda: _forget_slot(container, index))
        else:
            forget_items(container, value)
    except Exception as error:
        machine.fail(error)


def _forget_slot(container: list[Value], index: int) -> None:
    if -len(container) <= index < len(container) and type(container[index]) in PRIMITIVES:
        list.__setitem__(container, index, Unknown("changed by a loop of unknown length"))


def _set_entry(mapping: dict[Value, Value], key: Value, value: Value) -> None:
    machine, key = current(), as_key(key)
    store: Value = OrderedDict if isinstance(mapping, OrderedDict) else dict
    if machine.journals:
        machine.resizing(mapping)
    if isinstance(key, Unknown):
        forget_items(mapping, value)
    elif type(key) is not int and is_vague(key):
        machine.spend(len(mapping))
        # Keys with holes that look alike may be different keys, and one may be the same as a known key.
        for other, old in list(dict.items(mapping)):
            if old is not value and not isinstance(other, Unknown) and _may_be_same_key(key, other):
                dict.__setitem__(mapping, other, Unknown("an entry", sources_of([old, value])))
        value = dict.get(mapping, key, value)
        store.__setitem__(mapping, more(), MORE)
    for journal in machine.journals:
        journal.storing(mapping, key)
    store.__setitem__(mapping, key, value)


def _may_be_same_key(vague: Value, other: Value) -> bool:
    if isinstance(vague, str):
        return isinstance(other, str) and may_equal(vague, other)
    return type(vague) is type(other)


def forget_items(container: Value, written: Value = None) -> None:
    """Something was written to the container, and the analysis cannot tell where."""
    if not isinstance(container, dict | list):
        return
    sources = sources_of([container, written])
    current().spend(len(container) // 2)
    if isinstance(container, dict):
        for key in list(dict.keys(container)):
            if not isinstance(key, Unknown):
                dict.__setitem__(
                    container, key, Unknown(f"the entry {key!r}" if type(key) is str else "an entry", sources)
                )
        if not is_open(container):
            store: Value = OrderedDict if isinstance(container, OrderedDict) else dict
            store.__setitem__(container, more(), Unknown("an entry", sources))
    else:
        forgotten = [item if item is MORE else Unknown("an item", sources) for item in container]
        list.__setitem__(container, slice(None), forgotten)


def delete_item(container: Value, index: Value) -> None:
    if isinstance(container, Unknown) or not is_visible(container):
        return
    if isinstance(container, list) and is_vague(
        [index.start, index.stop] if isinstance(index, slice) else index
    ):
        container[:] = [Unknown("an item", sources_of(container)), more()]
        return
    try:
        if isinstance(container, list):
            current().resizing(container)
        del container[as_key(index)]
    except Exception as error:
        if not is_vague(index) and not is_open(container):
            current().fail(error)

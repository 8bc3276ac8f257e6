"""When the eager runtime starts. From then on, the devices and thread pools are fixed."""

from __future__ import annotations

from collections.abc import Hashable

from placelint.interpreter.modelling import NOTHING, Effect, Imported, Unknown, current
from placelint.source import Site, Stack
from placelint.trace import SetupFailure, Trace

_TENSORFLOWS_OWN = ("tensorflow", "keras", "tf_keras", "tf_slim")
_MOST_UNSEEN_CALLS = 8


class Startup:
    """Only what certainly starts the runtime counts, so unseen code is never taken to have started it."""

    def __init__(self, trace: Trace, *, is_fresh: bool) -> None:
        self._trace = trace
        self.started_at: Stack | None = None
        self.is_followed = is_fresh  # Every setting since the process began was seen.
        # What each setter was last given: NOTHING if that is unknown, and None or absent if it never ran.
        self.settings: dict[Hashable, object] = {}
        self.refusal: SetupFailure | None = None  # What the start would raise, given the settings so far.
        self._unseen_calls: dict[Site, None] = {}

    def start(self) -> None:
        if self.started_at is not None:
            return
        machine = current()
        if self.refusal is not None and self.saw_every_setting():
            error = ValueError("Memory growth cannot differ between GPU devices")
            if machine.recovers_from(error):
                machine.throw(error)
            self._trace.setup_failures.append(self.refusal._replace(started_at=machine.stack()))
        self.started_at = machine.stack()

    def is_too_late_for(self, setting: Hashable, value: object) -> bool:
        """TensorFlow accepts the value that a setting already has, at any time."""
        old = self.settings.get(setting)
        is_a_change = old is not NOTHING and value is not NOTHING and old != value
        return self.started_at is not None and is_a_change and self.saw_every_setting()

    def note_unseen_call(self, callee: Unknown) -> None:
        """Another package's function may set the devices up, if it runs in time."""
        if self.started_at is not None or len(self._unseen_calls) >= _MOST_UNSEEN_CALLS:
            return
        machine, origin = current(), callee.origin
        is_anothers = isinstance(origin.root, Imported) and not any(map(origin.is_within, _TENSORFLOWS_OWN))
        if is_anothers and Effect.MAY_WRITE_ARGUMENTS in machine.library.effects_of(origin):
            self._unseen_calls[machine.site()] = None

    def saw_every_setting(self) -> bool:
        current().importer.ask_what_was_registered()  # An import that was put off may have made one.
        clause = "`{}` does not set the devices up itself"
        return self.is_followed and all(current().presume(site, clause) for site in self._unseen_calls)

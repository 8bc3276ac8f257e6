"""When the eager runtime starts. From then on, the devices and thread pools are fixed."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable

from placelint.interpreter.modelling import NOTHING, Effect, Imported, Origin, Unknown, Value, current
from placelint.source import Site, Stack
from placelint.trace import SetupFailure, Trace

_TENSORFLOWS_OWN = ("tensorflow", "keras", "tf_keras", "tf_slim")
_MOST_UNSEEN_CALLS = 8
_SURELY_START = (Imported("tensorflow.saved_model.load.load"), Imported("tensorflow.saved_model.save.save"))
_OPS = ("tensorflow.ops", "tensorflow.data")
# The modules among those whose functions only describe or configure.
_MAKE_NO_OP = frozenset(
    {
        "custom_gradient",
        "init_ops",
        "init_ops_v2",
        "np_config",
        "np_dtypes",
        "parsing_config",
        "variable_scope",
    }
)


class Startup:
    """Only what certainly starts the runtime counts, so unseen code is never taken to have started it."""

    def __init__(self, trace: Trace, variable: Callable[[str], Value], *, is_fresh: bool) -> None:
        self._trace, self._variable = trace, variable
        self._card_listings: list[Value] = []
        self.started_at: Stack | None = None
        self.is_followed = is_fresh  # Every setting since the process began was seen.
        # What each setter was last given: NOTHING if that is unknown, and None or absent if it never ran.
        self.settings: dict[Hashable, object] = {}
        self.refusal: SetupFailure | None = None  # What the start would raise, given the settings so far.
        self.children_may_be_spawned = False
        self._unseen_calls: dict[Site, None] = {}
        self._possible_start: Site | None = None

    def start(self) -> None:
        if self.started_at is not None:
            return
        machine = current()
        self.look_at_cards()
        if self.refusal is not None and self.saw_every_setting():
            error = ValueError("Memory growth cannot differ between GPU devices")
            if machine.recovers_from(error):
                machine.throw(error)
            self._trace.setup_failures.append(self.refusal._replace(started_at=machine.stack()))
        self.started_at = machine.stack()

    def enter_child(self) -> None:
        """A forked child inherits the runtime. A spawned one repeats only the program's imports."""
        self.is_followed &= not (self.children_may_be_spawned and self.started_at)

    def look_at_cards(self) -> None:
        """CUDA reads `CUDA_VISIBLE_DEVICES` once, so a later change leaves the process's cards in doubt."""
        listing = self._variable("CUDA_VISIBLE_DEVICES")
        self._card_listings = self._card_listings or [listing]
        first = self._card_listings[0]
        is_same = first is listing or (
            isinstance(first, str) and isinstance(listing, str) and first == listing
        )
        hardware = self._trace.hardware
        has_cards = hardware is None or bool(dict(hardware.local_devices).get("GPU"))
        if self.is_followed and not is_same and has_cards and not self.children_may_be_spawned:
            current().lose_sight(
                "`CUDA_VISIBLE_DEVICES` has changed since TensorFlow first looked for GPUs, "
                "so how the devices are set up was not checked.",
                "Set it once, before anything lists or uses the devices.",
            )
        self.is_followed &= is_same

    def is_too_late_for(self, setting: Hashable, value: object) -> bool:
        """TensorFlow accepts the value that a setting already has, at any time."""
        old = self.settings.get(setting)
        is_a_change = old is not NOTHING and value is not NOTHING and old != value
        if is_a_change and self.is_followed and self.started_at is None and self._possible_start is not None:
            site = self._possible_start
            current().lose_sight(
                f"The call at {os.path.basename(site.source.path)}:{site.line} is not modelled and may start "
                "TensorFlow's runtime, so whether this setting comes in time was not checked.",
                "Set the devices up before anything makes a tensor.",
            )
        return self.started_at is not None and is_a_change and self.saw_every_setting()

    def note_unmodelled_call(self, callee: Origin) -> None:
        """Eager code called a function that no model covers. One of TensorFlow's ops starts the runtime."""
        if callee in _SURELY_START:
            self.start()
        if self.started_at is None and self._possible_start is None and callee.is_within(*_OPS):
            names = (callee.import_path or "").split(".")
            if _MAKE_NO_OP.isdisjoint(names) and not callee.last_name.endswith("Spec"):
                self._possible_start = current().site()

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

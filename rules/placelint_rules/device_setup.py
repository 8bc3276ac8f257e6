"""Devices are configured too late, or in a way that TensorFlow refuses.

Memory growth, the visible and logical devices, the thread counts and a cluster's collective ops are fixed
when the runtime starts. To change one after that raises "... cannot be modified after being initialized".
To set the value that it already has is fine.

The first constant, variable, dataset, `tf.device`, traced function, strategy or `list_logical_devices`
starts the runtime, as do most Keras objects that hold state. That may be in a module that is imported
first. `list_physical_devices`, seeds, and a v1 graph or session do not start it. Code that is out of sight
is never taken to have started it.

`try: ... except RuntimeError: print(e)` keeps the program alive, but the setting has no effect. That is
a warning.

TensorFlow also raises when:

- the visible GPUs differ in memory growth, as when it is set on only one, even to `False`;
- a setting is given a list, a name or a logical device where it needs one physical device;
- memory growth is set on a CPU, or on a card that is split;
- a part of a split GPU has no memory limit, or a part of a CPU has one.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

EPSILON = tf.constant(1e-7)
for gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(gpu, True)
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

for gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(gpu, True)
EPSILON = tf.constant(1e-7)
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, Safety, move_above, propose
from placelint.rule import Rule
from placelint.trace import SetupFailure, Trace


class DeviceSetup(Rule):
    name = "device-setup"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        return map(_diagnose, sorted(trace.setup_failures, key=lambda failure: failure.is_caught))


def _diagnose(failure: SetupFailure) -> Diagnosis:
    site, setting, detail = failure.stack.site, failure.setting, failure.detail
    match failure.reason:
        case "too-late":
            return _too_late(failure)
        case "growth-differs":
            return Diagnosis(
                f"memory growth differs between the visible GPUs: {detail}",
                Label(site, "does not set every GPU alike"),
                "set it on every GPU in a loop, or hide the others with `set_visible_devices`.",
                _start_labels(failure, "the runtime starts here, and raises"),
            )
        case "not-physical":
            return Diagnosis(
                f"setting {setting} needs a physical device, not {detail}",
                Label(site, f"is given {detail}"),
                "pass an item of `tf.config.list_physical_devices`.",
            )
        case "wrong-type":
            return Diagnosis(
                f"setting {setting} here needs a device of type {detail}",
                Label(site, "is given another type of device"),
                f'take the device from `tf.config.list_physical_devices("{detail}")`.',
            )
        case "split-card":
            return Diagnosis(
                "memory growth cannot be set on a device that is split into logical devices",
                Label(site, "is given a split device"),
                "remove this call: each logical device has a fixed memory limit.",
            )
        case "memory-limit":
            needs = "needs a" if detail == "GPU" else "takes no"
            return Diagnosis(
                f"each part of a split {detail} {needs} memory limit",
                Label(site, f"splits a {detail}"),
                f"{'add' if detail == 'GPU' else 'remove'} `memory_limit` in each configuration.",
            )


def _too_late(failure: SetupFailure) -> Diagnosis:
    message = f"{failure.setting} cannot be set once the runtime has started"
    if failure.is_caught:
        message = f"this has no effect, and its error is caught: {message}"
    return Diagnosis(
        message,
        Label(failure.stack.site, "comes too late"),
        "move this ahead of the line that starts the runtime, and of any import that leads to that line.",
        _start_labels(failure, "the runtime starts here"),
        is_warning=failure.is_caught,
        proposals=list(_earlier(failure)),
    )


def _earlier(failure: SetupFailure) -> Iterator[Proposal]:
    starters = list(failure.started_at.sites()) if failure.started_at else []
    for site in failure.stack.sites():
        # A function that makes the setting may do more besides, and a caught setting has had no effect.
        safety: Safety = "safe" if site == failure.stack.site and not failure.is_caught else "unsafe"
        for starter in (each for each in starters if each.source is site.source):
            yield propose("Move the set-up above the first op", move_above(site, starter), safety=safety)


def _start_labels(failure: SetupFailure, message: str) -> list[Label]:
    """The line that starts the runtime, and the import or call that leads there from the setting's file."""
    if failure.started_at is None:
        return []
    first, *callers = failure.started_at.sites()
    own = [site for site in callers if site.source is failure.stack.site.source is not first.source]
    return [Label(first, message), *(Label(site, "by way of this line") for site in own[:1])]

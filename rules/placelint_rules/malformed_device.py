"""A device name does not parse.

Python rejects most bad names when the scope is entered. The runtime rejects the rest when it places the
graph: a job name with a hyphen, a negative index, and whatever a device function returns, which
TensorFlow does not tidy. `tf.device("gpu:0")` is valid, and a function that returns `"gpu:0"` is not.

| Valid | Malformed |
|---|---|
| `gpu`, `CPU`, `/gpu:0`, `/device:gpu:0` | `/gpu0`, `cuda:0`, `/device:CPU` |
| `/device:GPU:*`, `/job:my_worker/task:1` | `/gpu:-1`, `/gpu:0,1`, `/job:my-worker` |

A name that has one plain repair has a fix.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

with tf.device("cuda:0"):
    ones = tf.ones([2])
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

with tf.device("/gpu:0"):
    ones = tf.ones([2])
```
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import digits

from placelint.graph.devices import parse_python, parse_runtime
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, propose, set_argument
from placelint.placement.results import Conflict
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import Execution, Trace
from placelint_rules._conflicts import diagnose_each
from placelint_rules._proposals import renamed, whole_file
from placelint_rules._requests import written_at
from placelint_rules._scopes import device_source, scopes_around, written
from placelint_rules._spelling import literal_edit, repaired
from placelint_rules._wording import called

_ADVICE = (
    (r"physical_device", "a physical device's name is not a device name: use `list_logical_devices`."),
    (r"(?i)[cg]pu:-", 'an index cannot be negative: write "/cpu:0" to use no GPU.'),
    (r"[0-9] *, *[0-9]", "a scope takes one device: open one scope for each."),
    (r":None\b", "`None` was formatted into the name: pass a number."),
    (r"job:[^/]*[^\w/]|job:[0-9_]", "a job's name is a letter and then letters, digits or `_`."),
    (r"(?i)pu:.*[cg]pu:", "a name holds one device type."),
)


class MalformedDevice(Rule):
    name = "malformed-device"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        for rejection in trace.rejections:
            if rejection.reason == "malformed-name":
                site, text = rejection.stack.site, rejection.text
                advice = f"{_advice(text)} Soft placement does not help."
                at = Label(site, "TensorFlow cannot parse this name")
                yield _with_repairs(
                    Diagnosis(f'"{text}" is not a device name', at, advice), text, site, trace
                )
        yield from diagnose_each(trace, "malformed-device", diagnose)


def diagnose(conflict: Conflict, execution: Execution, trace: Trace) -> Diagnosis:
    node = conflict.node
    text = node.malformed or ""
    scopes = list(scopes_around(device_source(node)))
    bad_names = [s for s in scopes if (name := written(s)) is not None and parse_runtime(str(name)) is None]
    functions = [scope for scope in scopes if written(scope) is None]
    bad_names = bad_names or [s for s in scopes if s.shown == text]
    scope = next(iter(bad_names + functions[::-1] + scopes), None)
    is_returned = not bad_names and bool(functions)
    text = bad_names[0].shown if bad_names else text
    notes = []
    if is_returned and parse_python(text, trace.version) is not None and repaired(text):
        notes.append("`tf.device` tidies a name that it is given, but not one that a function returns.")
    site = (scope or node).stack.site
    diagnosis = Diagnosis(
        f'"{text}" is not a device name',
        Label(site, "this device function returns it" if is_returned else "the runtime cannot parse it"),
        _advice(text),
        [Label(node.stack.site, f"{called(node)} is given that name")] if scope else [],
        notes=notes,
    )
    function = next((use.defined_at for use in trace.device_functions if use.scope is scope), site)
    return _with_repairs(diagnosis, text, function if is_returned else site, trace)


def _with_repairs(diagnosis: Diagnosis, text: str, maker: Site, trace: Trace) -> Diagnosis:
    """`maker` is the call that is given the name, or the device function that returns it."""
    literal = written_at(text, maker, trace)
    return replace(
        diagnosis,
        replacement=_edit(diagnosis.at.site, text),
        proposals=list(_proposals(text, literal, diagnosis.at.site)),
        cause=None if literal == maker else Label(literal, "the name is written here"),
    )


def _proposals(text: str, literal: Site, call: Site) -> Iterator[Proposal]:
    if (mended := repaired(text)) is None:
        return
    yield renamed(literal, text, mended)
    # The number is often formatted in.
    old, new = text.rstrip(digits), mended.rstrip(digits)
    yield renamed(literal, old, new)
    if text.startswith("/physical_device:"):
        edit = set_argument(call, '$argument.replace("physical_device", "device")')
        yield propose("Turn the physical device's name into a device name", edit)
    else:  # Nothing shows that a literal elsewhere is used for this name alone.
        yield renamed(whole_file(literal), old, new, "unsafe")


def _advice(text: str) -> str:
    if mended := repaired(text):
        return f'write "{mended}".'
    general = 'write a name such as "/gpu:0" or "/job:worker/task:0/device:GPU:0".'
    return next((advice for pattern, advice in _ADVICE if re.search(pattern, text)), general)


def _edit(site: Site, text: str) -> list[Label]:
    mended = repaired(text)
    return literal_edit(site, text, mended) if mended else []

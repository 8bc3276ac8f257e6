"""A scope gets the wrong kind of argument, or a variable is outside its strategy.

TensorFlow's Python raises before anything is placed when:

- a device function, such as `replica_device_setter`, goes to TensorFlow 2's `tf.device`, or to any
  `tf.device` in eager code;
- `tf.device` gets something that is not a name, such as a number or a `PhysicalDevice`;
- `colocate_with` gets something that is not an op, a tensor or a variable, or gets `None` without
  `ignore_existing=True`;
- a strategy uses a variable that was made outside its scope, or two strategies are mixed.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

with tf.device(tf.config.list_physical_devices("GPU")[0]):
    ones = tf.ones([2])
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

with tf.device(tf.config.list_logical_devices("GPU")[0].name):
    ones = tf.ones([2])
```
"""

from __future__ import annotations

from collections.abc import Iterable

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.rule import Rule
from placelint.trace import Rejection, Trace
from placelint_rules._wording import called


class ScopeMisuse(Rule):
    name = "scope-misuse"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        return filter(None, map(_diagnose, trace.rejections))


def _diagnose(rejection: Rejection) -> Diagnosis | None:
    site, text = rejection.stack.site, rejection.text
    match rejection.reason:
        case "function-as-device":
            return Diagnosis(
                "this `tf.device` does not take a device function",
                Label(site, "is given a function"),
                "pass a device name, or build a graph and use `tf.compat.v1.device` or `Graph.device`.",
            )
        case "not-a-device":
            advice = 'pass a name such as "/gpu:0".'
            if "PhysicalDevice" in text:
                advice = "pass the name of a device from `tf.config.list_logical_devices`."
            given = _a(text)
            return Diagnosis(
                f"`tf.device` needs a device name, not {given}", Label(site, f"is given {given}"), advice
            )
        case "not-an-op":
            given = "None" if text in ("", "None", "NoneType") else _a(text)
            advice = "pass the tensor or variable to stay beside; for a device name, use `tf.device`."
            if given == "None":
                advice = "to leave the enclosing colocations, also pass `ignore_existing=True`."
            message = f"`colocate_with` needs an op, a tensor or a variable, not {given}"
            return Diagnosis(message, Label(site, f"is given {given}"), advice)
        case "outside-strategy":
            variable = rejection.variable
            name = called(variable) if variable else "a variable"
            return Diagnosis(
                f"{name} was made outside the scope of the strategy that uses it",
                Label(site, f"{text or 'this call'} needs a variable of its strategy"),
                f"create {name} under `with strategy.scope():`.",
                [Label(variable.stack.site, f"{name} is made here")] if variable else [],
            )
        case "mixed-strategies":
            return Diagnosis(
                f"two distribution strategies are mixed{f': {text}' if text else ''}",
                Label(site, "uses one strategy where another is in force"),
                "create one strategy, and use that object everywhere.",
            )
    return None


def _a(kind: str) -> str:
    if not kind or kind.startswith(("a ", "an ")):
        return kind or "this value"
    return f"{'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}"

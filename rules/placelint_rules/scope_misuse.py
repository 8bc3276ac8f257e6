"""A scope gets the wrong kind of argument, or an object is made outside its strategy.

TensorFlow's Python raises before anything is placed when:

- a device function, such as `replica_device_setter`, goes to TensorFlow 2's `tf.device`, or to any
  `tf.device` in eager code;
- `tf.device` gets something that is not a name, such as a number or a `PhysicalDevice`;
- `colocate_with` gets something that is not an op, a tensor or a variable, or gets `None` without
  `ignore_existing=True`;
- a strategy uses a model, optimizer, metric or variable that was made or loaded outside its scope;
- an optimizer that was made in a strategy's scope makes its slots outside it, as restoring a checkpoint
  there does on TensorFlow 2.4;
- two strategies are mixed, the default one included.

An object made outside the scope has no copy on a replica's device, so it can also fail later, in a step that
XLA compiles. That is reported here too, since the cure is the same.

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

from collections.abc import Iterable, Iterator
from dataclasses import replace

from placelint.messages import edits
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, propose
from placelint.rule import Rule
from placelint.source import Site, assigned_name
from placelint.trace import Made, Rejection, StrategyUse, Trace
from placelint_rules._strategies import made_outside, under_scope


class ScopeMisuse(Rule):
    name = "scope-misuse"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        found: dict[Site, Diagnosis] = {}
        for made, strategy, rejection in trace.outsiders:
            user = rejection.text if rejection.reason == "outside-strategy" else "this call"
            use = Label(rejection.stack.site, f"{user} needs it to belong to the strategy")
            found.setdefault(made.statement_for(strategy), _outside(made, strategy, use))
        for call in trace.compiled_calls:
            cause = made_outside(call, trace)
            if cause and all(outsider.strategy is not cause[1] for outsider in trace.outsiders):
                use = Label(call.stack.site, f"the replica on {call.device.short} has no copy of it to use")
                found.setdefault(cause[0].statement_for(cause[1]), _outside(*cause, use))
        yield from found.values()
        explained = {outsider.rejection.stack for outsider in trace.outsiders}
        for rejection in trace.rejections:
            if rejection.stack not in explained and (diagnosis := _diagnose(rejection)):
                yield replace(diagnosis, proposals=list(_proposals(rejection, trace)))


def _outside(made: Made, strategy: StrategyUse, use: Label) -> Diagnosis:
    statement = made.statement_for(strategy)
    target = assigned_name(statement) if statement == made.stack.site else None
    name = f"the {made.kind} `{target}`" if target else f"the {made.kind}"
    verb = "fetched" if made.kind == "default strategy" else "made"
    related = [Label(made.stack.site, f"{name} is {verb} here")]
    if statement != made.stack.site:
        related.append(Label(statement, "through this call, outside the scope"))
    cause = related[-1]
    if strategy.scopes:
        related.append(Label(strategy.scopes[0].site, "the strategy's scope opens here"))
    else:
        related.append(Label(strategy.stack.site, "the strategy is made here"))
    return Diagnosis(
        f"{name} is {verb} outside the scope of the strategy that uses it",
        use,
        f"move the statement at {statement} under the strategy's `with strategy.scope():`.",
        related,
        proposals=list(under_scope(statement, strategy, f"Make {name} under the strategy's scope")),
        cause=cause,
        former_rule="xla-resource-conflict",  # Release 0.1.0 saw only the compiled step that then fails.
    )


def _proposals(rejection: Rejection, trace: Trace) -> Iterator[Proposal]:
    site = rejection.stack.site
    match rejection.reason:
        case "function-as-device" if site.text.partition("(")[0].endswith(".device"):
            yield propose("Use the v1 `tf.device`", edits.set_callee(site, "$v1.device"))
        case "not-a-device" if "PhysicalDevice" in rejection.text:
            name = '$argument.name.replace("physical_device", "device")'
            yield propose("Pass the device's name", edits.set_argument(site, name))
        case "not-an-op":
            yield propose("Pass `ignore_existing=True`", edits.set_keyword(site, "ignore_existing", "True"))
        case "needs-scope" | "restored-outside":
            for strategy in trace.strategies:
                yield from under_scope(site, strategy, "Make this call under the strategy's scope")


def _diagnose(rejection: Rejection) -> Diagnosis | None:
    site, text = rejection.stack.site, rejection.text
    match rejection.reason:
        case "function-as-device" if "variable(" in site.text.lower():
            return Diagnosis(
                "this variable is given a device function, which only a graph takes",
                Label(site, "is made in eager code"),
                "give its `caching_device`, or that of its variable scope, a device name or None.",
            )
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
        case "needs-scope":
            return Diagnosis(
                f"{text} makes variables for a strategy whose scope is not open",
                Label(site, "is outside the scope"),
                "make this call inside `strategy.run`, or make the variables first under `strategy.scope()`.",
            )
        case "restored-outside":
            return Diagnosis(
                f"{text} restores an optimizer outside the scope of its strategy",
                Label(site, "makes the optimizer's slots here"),
                "move this call under the strategy's `with strategy.scope():`.",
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

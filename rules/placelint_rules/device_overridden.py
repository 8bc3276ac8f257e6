"""An op does not run on the device that its `tf.device` names, because something else outranks the scope.

The rule reports three things, none of which TensorFlow mentions:

- An op on a queue, a table or an iterator runs on that resource's device.
- `colocate_with` an op that has a device, or an outer device function that ignores `op.device`, replaces
  the scope's device for every op inside it.
- Soft placement settles two tied ops that ask for different devices by moving one.

Reading or updating a variable under another device's scope is ordinary, and is not reported.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    weights = tf.Variable([[1.0]], name="weights")
with tf.colocate_with(weights), tf.device("/gpu:0"):
    product = tf.matmul(weights, weights)
with tf.Session() as session:
    session.run(weights.initializer)
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    weights = tf.Variable([[1.0]], name="weights")
with tf.device("/gpu:0"):
    product = tf.matmul(weights, weights)
with tf.Session() as session:
    session.run(weights.initializer)
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.devices import UNSET
from placelint.graph.nodes import DeviceScope, Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement import ops
from placelint.placement.results import Notice
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import Trace
from placelint_rules._conflicts import obscurity, pin_label
from placelint_rules._notices import notices
from placelint_rules._scopes import deciding_scope, device_source, differing, scopes_around, written
from placelint_rules._wording import called, scope_for


class DeviceOverridden(Rule):
    name = "device-overridden"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        yield from _replaced_scopes(trace)
        for notice, _ in notices(trace, "device-overridden", "request-outranked"):
            if diagnosis := _outranked(notice):
                yield diagnosis


def _outranked(notice: Notice) -> Diagnosis | None:
    node, device = notice.node, notice.device
    if node.internal or device is None or node.requested.matches(device) or not notice.pins:
        return None
    if notice.kind == "device-overridden":
        resources = [output.node for output in node.inputs if ops.is_stateful_container(output.node)]
        if not resources or device_source(node) is not node:
            return None
        # TensorFlow keeps a queue on the host itself, so a pipeline built whole in one scope just falls back.
        if any(scope is node.device_scope for scope in scopes_around(resources[0])):
            return None
        reason = f"it must be with {called(resources[0])}"
    else:
        reason = f"it is colocated with {called(notice.pins[0].node)}"
    scope = deciding_scope(node, differing(node.requested, device))
    # A device function gives its device to every op in a program, without meaning it for each.
    if scope is None or not scope.by_user or written(scope) is None:
        return None
    return Diagnosis(
        f"{called(node)} runs on {device.short}, not {node.requested.short}, because {reason}",
        Label(node.stack.site, f"runs on {device.short}"),
        f"if that is what you mean, say so: put this line under {scope_for(device)}.",
        [Label(scope.stack.site, f"asks for {node.requested.short}"), pin_label(notice.pins[0])],
    )


def _replaced_scopes(trace: Trace) -> Iterator[Diagnosis]:
    """The scopes that no op inside them obeys."""
    obeyed: set[Site] = set()
    replaced: dict[Site, tuple[DeviceScope, Node]] = {}
    for execution in trace.executions:
        for node in () if execution.is_expected else execution.nodes:
            scope = node.device_scope
            if scope is None or not scope.by_user or scope.stack.site in obeyed:
                continue
            site, asked = scope.stack.site, written(scope)
            if asked in (None, UNSET) or node.malformed or (asked and asked.matches(node.requested)):
                obeyed.add(site)
            elif site not in replaced or obscurity(node) < obscurity(replaced[site][1]):
                replaced[site] = scope, node
    opaque = {use.stack.site for use in trace.scopes if use.is_opaque}
    for site, (scope, node) in replaced.items():
        if site not in obeyed and site not in opaque and (cause := _replacer(node)):
            label, advice = cause
            yield Diagnosis(
                f"this scope is overridden: its ops are given {node.requested.short}",
                Label(site, f'asks for "{scope.shown}"'),
                advice,
                [label, Label(node.stack.site, f"{called(node)} is given {node.requested.short}")],
            )


def _replacer(node: Node) -> tuple[Label, str] | None:
    for colocation in node.colocation_scopes:
        if colocation.by_user and colocation.anchor.requested == node.requested:
            label = Label(colocation.stack.site, f"gives them the device of {called(colocation.anchor)}")
            return label, "move the scope outside the `colocate_with`, or remove it."
    functions = [scope for scope in scopes_around(node) if written(scope) is None and scope.by_user]
    if functions and not node.colocation_scopes and not node.internal and not ops.makes_resource(node):
        label = Label(functions[-1].stack.site, "this device function has the last word")
        return label, "have the function return `op.device` when that is set."
    return None

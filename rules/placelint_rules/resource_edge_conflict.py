"""A resource or ref edge joins ops that are pinned to different devices.

An op runs on the device of every variable, queue, table or iterator that it takes by handle or by
reference. If two of those are pinned to different devices, directly or through a chain of such ops,
TensorFlow raises "Cannot place the graph because a reference or resource edge connects colocation groups
with incompatible resource devices". Soft placement does not help.

A variable counts as pinned once it has a device: from its creation in eager code, and from the first
`run` in a session. Using one variable under another device's scope is legal, because the variable's
device wins.

## Bad

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    weights = tf.Variable([1.0], name="weights")
with tf.device("/gpu:1"):
    velocity = tf.Variable([0.0], name="velocity")
step = tf.raw_ops.ResourceApplyMomentum(
    var=weights.handle, accum=velocity.handle, lr=0.1, grad=[1.0], momentum=0.9
)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
```

## Good

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    weights = tf.Variable([1.0], name="weights")
with tf.colocate_with(weights):
    velocity = tf.Variable([0.0], name="velocity")
step = tf.raw_ops.ResourceApplyMomentum(
    var=weights.handle, accum=velocity.handle, lr=0.1, grad=[1.0], momentum=0.9
)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.nodes import Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, propose, wrap_beside
from placelint.placement import ops
from placelint.placement.results import Conflict, Pin
from placelint.rule import Rule
from placelint.source import assigned_name
from placelint.trace import Execution, StrategyUse, Trace
from placelint_rules._conflicts import diagnose_each, explained, opposed_labels
from placelint_rules._kernels import disjoint_kernels
from placelint_rules._proposals import made_beside, made_on
from placelint_rules._strategies import names_of, under_scope
from placelint_rules._wording import both_called, called


class ResourceEdgeConflict(Rule):
    name = "resource-edge-conflict"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        return diagnose_each(trace, "resource-edge-conflict", diagnose)


def diagnose(conflict: Conflict, execution: Execution, trace: Trace) -> Diagnosis:
    node = conflict.node
    if conflict.culprit is not None or len(conflict.pins) != 2:
        return disjoint_kernels(conflict, Label(node.stack.site, "joins them here"))
    inputs = [output.node for output in node.inputs]
    # The op's first input is the one that the user means to keep where it is.
    first, second = sorted(
        conflict.pins, key=lambda pin: inputs.index(pin.node) if pin.node in inputs else len(inputs)
    )
    ours, theirs = both_called(first.node, second.node)
    if first.node in inputs and second.node in inputs:
        role = "takes both by reference" if node.ref_inputs else "takes both as resource inputs"
    else:
        role = "joins the two through its inputs"
    notes = []
    if first.device.matches(second.device):
        notes.append("TensorFlow 1.15 needs one of the two device names to have every field of the other.")
    if execution.kind == "session" and "assigned" in (first.why, second.why):
        notes.append("A session's first `run` fixes the device of every variable that exists by then.")
    proposals = list(_proposals(first, second, execution))
    tied = [first.node, second.node, *(tie.source for tie in conflict.chain)]
    variables = [each.attrs.get("variable", each) for each in tied if ops.makes_resource(each)]
    if strategy := next(
        (each for each in trace.strategies if not each.variables.isdisjoint(variables)), None
    ):
        advice, by_the_strategy = _under_strategy(strategy, variables)
        proposals = [*by_the_strategy, *proposals]
    elif ops.makes_resource(second.node):
        advice = f"create {theirs} under `with tf.colocate_with({ours.strip('`')}):`."
        if execution.kind in ("eager", "function") or not ours.strip("`").replace(".", "_").isidentifier():
            advice = f"create {theirs} on the device of {ours}, {first.device.short}."
    else:
        advice = f"put {ours} and {theirs} on one device."
    diagnosis = Diagnosis(
        f"{called(node)} needs {ours} and {theirs} on one device",
        Label(node.stack.site, role),
        advice,
        opposed_labels(first, second),
        notes=notes,
        proposals=proposals,
    )
    return explained(diagnosis, conflict, (first, second))


def _under_strategy(strategy: StrategyUse, variables: list[Node]) -> tuple[str, list[Proposal]]:
    """A strategy chooses the devices of its variables, whatever `tf.device` says."""
    if outsider := next((each for each in variables if each not in strategy.variables), None):
        title = f"Make {called(outsider)} under the strategy's scope"
        proposals = list(under_scope(outsider.stack.site, strategy, title))
        return f"create {called(outsider)} under `strategy.scope()`, as the other is.", proposals
    first, second = variables[0], next((each for each in variables if each is not variables[0]), variables[0])
    ours, theirs = both_called(first, second)
    anchors = list(filter(None, [assigned_name(first.stack.site)]))
    headers = (f"with {name}.extended.colocate_vars_with($anchor)" for name in names_of(strategy))
    title = f"Make {theirs} beside {ours}"
    proposals = [propose(title, wrap_beside(second.stack.site, header, *anchors)) for header in headers]
    return f"create {theirs} under `strategy.extended.colocate_vars_with`, given {ours}.", proposals


def _proposals(first: Pin, second: Pin, execution: Execution) -> Iterator[Proposal]:
    """Following the other resource is better than naming its device, which may change."""
    pairs = [
        (ours, theirs) for ours, theirs in ((second, first), (first, second)) if ops.makes_resource(ours.node)
    ]
    for ours, theirs in pairs:
        yield from made_beside(ours.node, theirs.node, execution)
        yield from made_on(ours.node, theirs.device)

"""An op has no kernel for its dtype on the device that it, or its group, asks for.

TensorFlow raises "no supported kernel for GPU devices is available", often about a variable's
initializer. The rule names the op that lacks the kernel, and the ties that bring it to that device.

The usual causes are an int32 variable (`tf.Variable(0)` is one), a string op, a summary, a lookup table
or a `Saver` under a GPU scope, and a sparse update that has no GPU kernel, such as Momentum's or
RMSProp's, on an embedding that is pinned to a GPU.

A convolution or pooling with channels first (NCHW) is placed on a CPU, and raises when it runs there.
From TensorFlow 2.9 oneDNN runs it, so it fails only for float64, or if the program sets
`TF_ENABLE_ONEDNN_OPTS=0` before it imports TensorFlow.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    embedding = tf.get_variable("embedding", [10, 4])
loss = tf.reduce_sum(tf.nn.embedding_lookup(embedding, [1, 2]))
step = tf.train.RMSPropOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    embedding = tf.get_variable("embedding", [10, 4])
loss = tf.reduce_sum(tf.nn.embedding_lookup(embedding, [1, 2]))
step = tf.train.RMSPropOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.nodes import Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal
from placelint.placement import ops
from placelint.placement.results import Conflict, Pin
from placelint.rule import Rule
from placelint.trace import Execution, RefusedLayout, Trace
from placelint_rules._conflicts import diagnose_each, explained, pin_label
from placelint_rules._proposals import CPU, made_on, widened
from placelint_rules._scopes import device_source
from placelint_rules._wording import ON_CPU, called, dtype_of, lacks_kernel, listed


class NoKernel(Rule):
    name = "no-kernel"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        yield from diagnose_each(trace, "no-kernel", diagnose)
        yield from map(_diagnose_layout, trace.refused_layouts)


def _diagnose_layout(refused: RefusedLayout) -> Diagnosis:
    node, here = refused.node, refused.device.short
    written: Node = node.attrs.get("gradient_of", node)
    related = [] if refused.stack.site == written.stack.site else [Label(refused.stack.site, "runs it")]
    if node.device_scope is not None and node.requested.type == "CPU":
        related.append(Label(node.device_scope.stack.site, f"pins it to {here}"))
    return Diagnosis(
        f"{node.op} has no CPU kernel for {node.attrs['data_format']}, but runs on {here}",
        Label(written.stack.site, "has its channels first"),
        "put the channels last, or run it on a GPU. Soft placement does not help.",
        related,
    )


def diagnose(conflict: Conflict, execution: Execution, trace: Trace) -> Diagnosis:
    culprit = conflict.culprit or conflict.node
    kinds = [kind for kind, _ in culprit.kernels or () if not kind.startswith("XLA")]
    runs_on = f"runs only on {listed(kinds)}" if kinds else "runs on no device"
    at = Label(culprit.stack.site, f"{called(culprit)} {runs_on}" if culprit.kernels is not None else "")
    present = {device.type for device in conflict.available}
    if not conflict.pins or (culprit.kernels is not None and present.isdisjoint(kinds)):
        advice = (
            f"use it only where a {kinds[0]} is visible." if kinds else "cast its inputs to another dtype."
        )
        return Diagnosis(lacks_kernel(culprit, None, trace.version), at, advice)
    pin = conflict.pins[0]
    types = {device.type for device in conflict.available if conflict.wanted.matches(device)}
    message = lacks_kernel(
        culprit, pin.device.type or (types.pop() if len(types) == 1 else None), trace.version
    )
    holder = device_source(pin.node)
    if holder is culprit:
        message += f", but is pinned to {conflict.wanted.short}"
    else:
        message += f", but must be with {called(holder)} on {conflict.wanted.short}"
    related = [pin_label(each, called(device_source(each.node))) for each in conflict.pins]
    advice = remedy(culprit, pin, trace.version) if "CPU" in kinds or not kinds else "ask for a GPU here."
    if kinds and "CPU" not in kinds:
        return explained(Diagnosis(message, at, advice, related), conflict)
    proposals, cause = list(off_the_gpu(culprit, pin, trace.version)), None
    if _is_held_by_a_resource(culprit, pin):
        cause = Label(holder.stack.site, f"{called(holder)} is made here, on {conflict.wanted.short}")
    return explained(Diagnosis(message, at, advice, related, proposals=proposals, cause=cause), conflict)


def _is_held_by_a_resource(culprit: Node, pin: Pin) -> bool:
    """Whether the op goes wherever a variable is, and not because the user's `colocate_with` says so."""
    holder = device_source(pin.node)
    is_by_choice = any(scope.by_user for scope in culprit.colocation_scopes)
    return holder is not culprit and ops.makes_resource(holder) and not is_by_choice


def off_the_gpu(culprit: Node, pin: Pin, version: str) -> Iterator[Proposal]:
    holder = device_source(pin.node)
    if not _is_held_by_a_resource(culprit, pin):
        yield from made_on(culprit, CPU)
    if holder.stack.site != culprit.stack.site or _is_held_by_a_resource(culprit, pin):
        yield from made_on(holder, CPU)
    if ops.is_variable(culprit) and dtype_of(culprit, version) == "int32":
        yield widened(culprit)


def remedy(culprit: Node, pin: Pin, version: str) -> str:
    """How to get an op that runs only on a CPU off a GPU."""
    holder = device_source(pin.node)
    if ops.is_variable(culprit) and dtype_of(culprit, version) == "int32":
        return f"give {called(culprit)} `dtype=tf.int64`, or create it under {ON_CPU}."
    if holder is not culprit and ops.makes_resource(holder):
        advice = f"create {called(holder)} under {ON_CPU}"
        if "SparseApply" in culprit.op:
            return f"{advice}, or use an optimizer whose sparse update runs on a GPU, such as Adam."
        if any(scope.by_user for scope in culprit.colocation_scopes):
            return f"make this op outside the `colocate_with` and any GPU scope, or {advice}."
        return f"{advice}."
    if any(scope.by_user for scope in culprit.colocation_scopes):
        return "make this op outside the `colocate_with` and any GPU scope."
    if holder is not culprit and holder.stack.site != culprit.stack.site:
        return f"make {called(holder)} under {ON_CPU}."
    if ops.makes_resource(culprit):  # With no device of its own, it would follow a use that asks for a GPU.
        return f"create {called(culprit)} under {ON_CPU}."
    return f"put this line under {ON_CPU}, or outside the scope."

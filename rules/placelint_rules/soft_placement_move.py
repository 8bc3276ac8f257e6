"""Soft placement moves an op or a variable off the device that a scope asks for.

TensorFlow says nothing when it does so. One op with no GPU kernel takes everything that is tied to it
to the CPU, a variable and its optimizer slots included, and a scope for an absent GPU runs on another
device. The finding names the op that forces the move. A strategy that names an absent GPU is reported too:
its replica shares another device.

Each moved variable or table is reported. Other computation is reported once for each scope. What everyone
expects to fall back to the CPU is not reported: summaries, printing and assertions, Python callbacks,
string ops, input pipelines, and the ops that TensorFlow makes for its own use.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    embedding = tf.get_variable("embedding", [10, 4])
loss = tf.reduce_sum(tf.nn.embedding_lookup(embedding, [1, 2]))
step = tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    embedding = tf.get_variable("embedding", [10, 4])
loss = tf.reduce_sum(tf.nn.embedding_lookup(embedding, [1, 2]))
step = tf.train.AdamOptimizer(0.1).minimize(loss)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
```
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from placelint.graph.devices import UNSET
from placelint.graph.nodes import DeviceScope
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement import ops
from placelint.placement.results import Notice, Pin
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import Trace
from placelint_rules._conflicts import obscurity
from placelint_rules._notices import notices
from placelint_rules._proposals import as_unsafe
from placelint_rules._requests import request_behind, strategy_request
from placelint_rules._scopes import deciding_scope, differing
from placelint_rules._wording import called, lacks_kernel
from placelint_rules.no_kernel import off_the_gpu, remedy

_MAX_LABELLED = 3
_HOST_DTYPES = frozenset({"string", "string_ref"})
_HOST_WORK = re.compile(
    "Summary|Print|Assert|PyFunc|Timestamp|Dataset|Iterator|Queue|Reader|Decode|Encode|Parse"
    "|RandomShuffle|DistortedBoundingBox|DrawBoundingBoxes"
)


class SoftPlacementMove(Rule):
    name = "soft-placement-move"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        moves: dict[tuple[Site, object], dict[Site, Diagnosis]] = {}
        found = notices(trace, "resource-moved", "op-moved")
        for notice, _ in sorted(found, key=lambda pair: (_changes_type(pair[0]), obscurity(pair[0].node))):
            request = _users_request(notice)
            if request is None or _is_expected(notice):
                continue
            pin, scope = request
            site = notice.node.stack.site
            is_own_finding = notice.kind == "resource-moved" and notice.culprit is not None
            same_cause = moves.setdefault(
                (scope.stack.site, site if is_own_finding else not notice.culprit), {}
            )
            if site not in same_cause and len(same_cause) <= _MAX_LABELLED:
                same_cause[site] = _diagnose(notice, pin, scope, trace)
        yield from _folded_replicas(trace)
        for same_cause in moves.values():
            first, *others = same_cause.values()
            more = [other.at for other in others if other.at.site != first.at.site]
            yield replace(first, related=[*first.related, *more])


def _folded_replicas(trace: Trace) -> Iterable[Diagnosis]:
    for notice, _ in notices(trace, "resource-moved", "op-moved") if trace.strategies else ():
        if notice.culprit is not None or notice.is_tied_elsewhere or notice.device is None:
            continue
        scopes = {pin.node.device_scope for pin in notice.pins}
        for strategy in trace.strategies:
            if not scopes.isdisjoint(strategy.device_scopes):
                wanted, there = notice.wanted.short, notice.device.short
                request = strategy_request(strategy, notice.wanted, UNSET, trace)
                yield Diagnosis(
                    f"there is no device {wanted}, so soft placement runs the strategy's replica on {there}",
                    Label(strategy.stack.site, f"has a replica on {wanted}"),
                    "give the strategy only devices that the machine running its replicas has.",
                    [Label(notice.node.stack.site, f"this runs on {there}")],
                    cause=request and Label(request.site, f"asks for {wanted}"),
                )


def _changes_type(notice: Notice) -> bool:
    """An op that had to leave the GPUs altogether says little of where the rest of its scope went."""
    return notice.device is not None and notice.device.type != notice.wanted.type


def _is_expected(notice: Notice) -> bool:
    """Whether all that moved is work that belongs on the host anyway."""
    node = notice.node
    if notice.culprit is None or ops.is_variable(node):
        return False
    if notice.kind == "resource-moved":
        return "Table" not in node.op
    dtypes = {*node.dtypes, *(given.dtype for given in node.inputs)}
    return not _HOST_DTYPES.isdisjoint(dtypes) or _HOST_WORK.search(node.op) is not None


def _users_request(notice: Notice) -> tuple[Pin, DeviceScope] | None:
    """The request that the move disregards, if the user wrote it for an op that the user knows of."""
    if notice.node.internal or notice.device is None:
        return None
    for pin in notice.pins:
        if not pin.device.matches(notice.device):
            scope = deciding_scope(pin.node, differing(pin.device, notice.device))
            return (pin, scope) if scope is not None and scope.by_user else None
    return None


def _diagnose(notice: Notice, pin: Pin, scope: DeviceScope, trace: Trace) -> Diagnosis:
    node, culprit, wanted = notice.node, notice.culprit, notice.wanted.short
    there = notice.device.short if notice.device else "another device"
    moved = Label(node.stack.site, f"{called(node)} runs on {there}")
    asks = Label(scope.stack.site, f"asks for {wanted}")
    if notice.is_tied_elsewhere:
        return Diagnosis(
            f"soft placement moves {called(node)} from {wanted} to {there}, where its group already is",
            moved,
            f"create {called(node)} on {there}, or before the first run.",
            [asks],
        )
    if culprit is None:
        request = request_behind(scope, notice.wanted, UNSET, trace)
        return Diagnosis(
            f"there is no device {wanted}, so soft placement runs this scope on {there}",
            asks,
            "ask for a device that is there, or choose the device from those that are visible.",
            [moved],
            cause=request and Label(request.site, asks.message),
        )
    reason = lacks_kernel(culprit, notice.wanted.type, trace.version)
    forces = [] if culprit is node else [Label(culprit.stack.site, f"{called(culprit)} forces the move")]
    return Diagnosis(
        f"soft placement moves {called(node)} from {wanted} to {there}, because {reason}",
        moved,
        remedy(culprit, pin, trace.version) if there.endswith("CPU:0") else f"ask for {there}.",
        [asks, *forces],
        proposals=as_unsafe(off_the_gpu(culprit, pin, trace.version)) if there.endswith("CPU:0") else (),
    )

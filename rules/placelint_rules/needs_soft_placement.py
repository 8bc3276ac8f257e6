"""The graph fails unless soft placement is on, and the source does not settle that.

The rule fires for a graph that is run nowhere in sight, or by a session whose config the analysis
cannot read. Each finding is the error that a strict session would raise. If every caller turns soft
placement on, the code works, with the op on another device than it asks for.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    loss = tf.reduce_sum(tf.ones([2]))
    tf.summary.scalar("loss", loss)
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    loss = tf.reduce_sum(tf.ones([2]))
tf.summary.scalar("loss", loss)
```
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement.results import Conflict, ConflictKind
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import Execution, Trace
from placelint_rules import (
    colocation_conflict,
    malformed_device,
    missing_device,
    no_kernel,
    resource_edge_conflict,
    unsatisfiable_group,
)
from placelint_rules._conflicts import Diagnoser, once_a_place
from placelint_rules._proposals import as_unsafe
from placelint_rules._scopes import deciding_scope
from placelint_rules._wording import called, soft_switch

_DIAGNOSERS: dict[ConflictKind, Diagnoser] = {
    "colocation-conflict": colocation_conflict.diagnose,
    "malformed-device": malformed_device.diagnose,
    "missing-device": missing_device.diagnose,
    "no-kernel": no_kernel.diagnose,
    "resource-edge-conflict": resource_edge_conflict.diagnose,
    "unsatisfiable-group": unsatisfiable_group.diagnose,
}
_MAX_LABELLED = 3


class NeedsSoftPlacement(Rule):
    name = "needs-soft-placement"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        for execution in trace.executions:
            if execution.is_expected:
                continue
            # One switch cures them all, so a scope gets one warning however many of its ops need it.
            by_scope: dict[tuple[str, Site], list[Conflict]] = {}
            for conflict in once_a_place(execution.strict_conflicts):
                scope = deciding_scope(conflict.pins[0].node) if conflict.pins else None
                by_scope.setdefault((conflict.kind, (scope or conflict.node).stack.site), []).append(conflict)
            for first, *others in by_scope.values():
                yield _diagnose(first, others, execution, trace)


def _diagnose(conflict: Conflict, others: list[Conflict], execution: Execution, trace: Trace) -> Diagnosis:
    strict = _DIAGNOSERS[conflict.kind](conflict, execution, trace)
    related = list(strict.related)
    if conflict.kind != "missing-device":
        related += [
            Label(c.node.stack.site, f"{called(c.node)} needs it too") for c in others[:_MAX_LABELLED]
        ]
    if execution.configured_at is not None:
        related.append(Label(execution.configured_at, "soft placement may be on or off here"))
    return replace(
        strict,
        message=f"fails unless soft placement is on: {strict.message}",
        help=f"{strict.help} Or make sure of {soft_switch(execution)}.",
        related=related,
        proposals=as_unsafe(strict.proposals),
    )

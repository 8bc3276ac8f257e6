"""Soft placement drops a `colocate_with`, so an op is not beside its anchor.

A strict session would raise [`colocation-conflict`](#colocation-conflict) here. A soft one runs the op on
the device of the variable that it uses, or on one that has its kernel, and says nothing. Colocations
that TensorFlow adds for itself are not reported.

## Bad

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    source = tf.Variable([1.0], name="source")
with tf.device("/gpu:1"):
    mirror = tf.Variable([0.0], name="mirror")
with tf.colocate_with(source):
    copy = mirror.assign(source * 2)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
```

## Good

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    source = tf.Variable([1.0], name="source")
with tf.device("/gpu:1"):
    mirror = tf.Variable([0.0], name="mirror")
with tf.colocate_with(source):
    doubled = source * 2
copy = mirror.assign(doubled)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
```
"""

from __future__ import annotations

from collections.abc import Iterable

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import Trace
from placelint_rules._conflicts import obscurity, opposed_labels
from placelint_rules._notices import notices
from placelint_rules._wording import both_called, called


class ColocationDropped(Rule):
    name = "colocation-dropped"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        reported: set[Site] = set()
        found = notices(trace, "colocation-dropped")
        for notice, execution in sorted(found, key=lambda pair: obscurity(pair[0].node)):
            node, here = notice.node, notice.device
            anchors = {anchor.attrs.get("origin", anchor): anchor for anchor in node.colocated_with}
            for scope in node.colocation_scopes:
                there = execution.placement.devices.get(anchors.get(scope.anchor, scope.anchor))
                if not scope.by_user or scope.stack.site in reported or not here or there in (None, here):
                    continue
                assert there is not None
                reported.add(scope.stack.site)
                name, anchor = both_called(node, scope.anchor)
                related = [Label(scope.stack.site, f"asks for the device of {anchor}, {there.short}")]
                if notice.culprit is not None:
                    culprit = notice.culprit
                    related.append(Label(culprit.stack.site, f"{called(culprit)} has no kernel for both"))
                elif len(notice.pins) == 2:
                    related += opposed_labels(*notice.pins)
                yield Diagnosis(
                    f"soft placement drops a colocation: {name} runs on {here.short}, not with {anchor}",
                    Label(node.stack.site, f"runs on {here.short}"),
                    "make this op outside the `colocate_with`, or put both on one device.",
                    related,
                )

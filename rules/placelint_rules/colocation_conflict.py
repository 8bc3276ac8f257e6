"""`colocate_with` joins ops whose devices clash, or that share no type of device.

Every op made under `colocate_with(x)` must be on the device of `x`. That fails if the op is held
somewhere else: by a variable that it updates or reads explicitly, by a second anchor, or by an inner
`tf.device` when `x` names no device itself. TensorFlow raises "Cannot colocate nodes".

Libraries colocate too. Optimizers, moving averages, `embedding_lookup` and
`colocate_gradients_with_ops` add their own anchor to yours. With soft placement on, TensorFlow drops the
request, and [`colocation-dropped`](#colocation-dropped) reports that.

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
with tf.Session() as session:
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
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.nodes import ColocationScope
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, move_out, propose, set_keyword, wrap
from placelint.placement.results import Conflict
from placelint.rule import Rule
from placelint.trace import Execution, Trace
from placelint_rules._conflicts import diagnose_each, explained, opposed_labels
from placelint_rules._kernels import disjoint_kernels
from placelint_rules._proposals import NO_COLOCATION, made_on
from placelint_rules._scopes import colocation_of
from placelint_rules._wording import both_called, called

_COLOCATES_GRADIENTS = "colocate_gradients_with_ops"


class ColocationConflict(Rule):
    name = "colocation-conflict"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        return diagnose_each(trace, "colocation-conflict", diagnose)


def diagnose(conflict: Conflict, execution: Execution, trace: Trace) -> Diagnosis:
    node = conflict.node
    if conflict.culprit is not None or len(conflict.pins) != 2:
        return disjoint_kernels(conflict, Label(node.stack.site, "a colocation joins them here"))
    first, second = conflict.pins
    ours, theirs = both_called(first.node, second.node)
    scopes = _users_scopes(conflict)
    related = opposed_labels(first, second)
    related += [Label(s.stack.site, f"ties what is made inside to {called(s.anchor)}") for s in scopes]
    if len(scopes) > 1:
        advice = "keep one `colocate_with`, or give the inner one `ignore_existing=True`."
    elif scopes:
        advice = f"make this op outside the `colocate_with`, or put {ours} and {theirs} on one device."
    else:
        advice = f"TensorFlow adds this colocation itself, so put {ours} and {theirs} on one device."
    diagnosis = Diagnosis(
        f"colocation ties {ours} on {first.device.short} to {theirs} on {second.device.short}",
        Label(node.stack.site, f"{called(node)} cannot be on both devices"),
        advice,
        related,
        proposals=list(_proposals(conflict, scopes)),
    )
    return explained(diagnosis, conflict)


def _proposals(conflict: Conflict, scopes: list[ColocationScope]) -> Iterator[Proposal]:
    """Loosening a tie comes first, since it leaves every variable where it is."""
    node, site = conflict.node, conflict.node.stack.site
    for scope in [each for each in node.colocation_scopes[1:] if each in scopes][-1:]:
        edit = set_keyword(scope.stack.site, "ignore_existing", "True")
        yield propose("Let the inner `colocate_with` replace the outer", edit)
    if scopes:
        title = f"Make {called(node)} outside the colocation"
        yield from (propose(title, move_out(site, scope.stack.site)) for scope in scopes)
        yield propose(title, wrap(site, f"with {NO_COLOCATION}"))
    if _COLOCATES_GRADIENTS in site.text:
        yield propose("Do not colocate the gradients", set_keyword(site, _COLOCATES_GRADIENTS, "False"))
    for ours, theirs in (conflict.pins[::-1], conflict.pins):
        yield from made_on(ours.node, theirs.device)


def _users_scopes(conflict: Conflict) -> list[ColocationScope]:
    scopes = [colocation_of(tie) for tie in conflict.chain if tie.kind == "colocation"]
    return list({scope.stack.site: scope for scope in scopes if scope and scope.by_user}.values())

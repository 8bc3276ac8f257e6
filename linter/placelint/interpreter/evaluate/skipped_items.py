"""Guards that skip a bad item, or stop at the end of the data, such as `if not ok: break` after a read.

A loop over data does its work at least once, so no error depends on them.
"""

from __future__ import annotations

from placelint.interpreter.evaluate.device_loops import sounds_like_devices
from placelint.interpreter.evaluate.endings import is_a_report
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.plan import Decision
from placelint.interpreter.values.effects import Effect
from placelint.syntax import tree


def excuse_skips(loop: tree.For | tree.While, frame: Frame, decided_before: int) -> None:
    """Marks the loop's decisions at such guards as needing no replay."""
    decisions = frame.machine.decisions
    if len(decisions) == decided_before:
        return
    guards = [frame.site(each.arms[0][0]) for each in loop.body if type(each) is tree.If and _skips(each)]
    if not guards or sounds_like_devices(frame.site(loop).text):
        return
    for position in range(decided_before, len(decisions)):
        decision = decisions[position]
        site = decision.site
        is_at_guard = any(
            each.source is site.source and each.start <= site.start < each.end for each in guards
        )
        if is_at_guard and _is_about_data(decision, frame):
            decisions[position] = decision._replace(is_idle=True)


def _skips(node: tree.If) -> bool:
    """Whether all that it does, or all that its `else` does, is report, count and leave the pass."""
    if len(node.arms) > 1:
        return False
    block = node.otherwise or node.arms[0][1]
    leaves = bool(block) and type(block[-1]) in (tree.Continue, tree.Break)
    return leaves and all(type(each) is tree.AugAssign or _reports(each) for each in block[:-1])


def _reports(statement: tree.Statement) -> bool:
    return type(statement) is tree.Expr and is_a_report(statement)


def _is_about_data(decision: Decision, frame: Frame) -> bool:
    origin = decision.condition.origin
    return origin.import_path is not None and frame.machine.library.effects_of(origin) == Effect.NONE

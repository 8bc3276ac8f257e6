"""Notes what a strategy sends between its replicas, which the edges of a graph do not show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from placelint.graph.devices import UNSET, DeviceName, parse_python
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import Value, current
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.api.distribute.values import PerReplica
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Tensor
from placelint.tensorflow.runtime.variables import Variable
from placelint.trace import Reduction

if TYPE_CHECKING:
    from placelint.tensorflow.api.distribute.strategies import Strategy


def note_gradients(pairs: Iterable[Sequence[Value]]) -> None:
    """An optimizer sums each gradient for every copy of its variable, or for the only one."""
    strategy = _strategy_of_first_replica()
    if strategy is None:
        return
    for gradient, variable in pairs:
        if not isinstance(variable, Variable):
            continue
        subject = variable.handle_.node_
        if not strategy.mirrors_:
            _note(strategy, "reduce", subject, [variable.device], is_gradient=True)
        elif isinstance(gradient, IndexedSlices):
            _note(strategy, "all-gather", subject, strategy.devices_ or (), is_gradient=True)
        else:
            _note(strategy, "all-reduce", subject, strategy.devices_ or (), is_gradient=True)


def note_in_replica(kind: Literal["all-reduce", "all-gather"], structure: Value) -> None:
    if (strategy := _strategy_of_first_replica()) is not None:
        for leaf in leaves(structure):
            _note(strategy, kind, _maker(leaf), strategy.devices_ or ())


def note_across_replicas(
    strategy: Strategy, kind: Literal["reduce", "gather"], structure: Value, destinations: Sequence[str]
) -> None:
    """An empty destination is the device of the open scopes."""
    if runtime().assumptions.places_whole_graphs:
        for leaf in leaves(structure):
            first = leaf.values[0] if isinstance(leaf, PerReplica) and leaf.values else leaf
            if first is not None and not isinstance(first, int | float):
                _note(strategy, kind, _maker(first), destinations)


def _strategy_of_first_replica() -> Strategy | None:
    """Every replica makes the same call, and together they make one reduction."""
    now = context() if runtime().assumptions.places_whole_graphs else None
    return now.strategy if now is not None and now.replica == 0 else None


def _maker(value: Value) -> Node | None:
    return value.node_ if isinstance(value, Tensor) else None


def _note(
    strategy: Strategy,
    kind: Literal["all-reduce", "all-gather", "reduce", "gather"],
    subject: Node | None,
    destinations: Sequence[Value],
    *,
    is_gradient: bool = False,
) -> None:
    replicas, latest = _parsed(strategy.devices_ or ()), _latest_op()
    count = strategy.num_replicas_in_sync
    if replicas and latest is not None and not (isinstance(count, int) and count == 1):
        spans_workers = not isinstance(count, int) or count > len(replicas)
        stack, ends = current().stack(), _parsed(destinations)
        runtime().trace.reductions.append(
            Reduction(kind, stack, subject, is_gradient, replicas, ends, spans_workers, latest)
        )


def _parsed(devices: Sequence[Value]) -> tuple[DeviceName, ...]:
    frame = runtime().graph.devices
    here = frame.merged if frame else None
    names = ((parse_python(text) if text else here) for text in devices if isinstance(text, str))
    return tuple(name for name in names if name is not None and name != UNSET and name.is_known)


def _latest_op() -> Node | None:
    state = runtime()
    if not state.graph.is_eager:
        return state.graph.nodes[-1] if state.graph.nodes else None
    return next((each.nodes[-1] for each in reversed(state.trace.executions) if each.kind == "eager"), None)

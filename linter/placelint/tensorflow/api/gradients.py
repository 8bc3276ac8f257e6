"""Backpropagation: which gradients exist, whether each is dense or sparse, and where its ops go.

A gradient is a Tensor, IndexedSlices, None, or an opaque tensor if its kind is unknown.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from operator import attrgetter
from types import MethodType

from placelint.graph.nodes import Node, Output
from placelint.graph.walks import inputs_first
from placelint.interpreter.modelling import MORE, Model, Unknown, Value, call, current, is_vague, sources_of
from placelint.placement.ops import CALLS, EVERY_KERNEL, FUNCTIONAL
from placelint.source import record_of
from placelint.tensorflow.api.control_flow.dependencies import gated
from placelint.tensorflow.api.math_ops import add_n
from placelint.tensorflow.runtime.backward import Backward, Reads, read_by_gradient
from placelint.tensorflow.runtime.dtypes import base_dtype, is_differentiable
from placelint.tensorflow.runtime.emitting import add_node, constant, convert, emit, opaque, output_of
from placelint.tensorflow.runtime.gradient_overrides import OVERRIDE, GradientOverrides
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.pruning import COMPILED
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, colocated, named, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Tensor, operation, tensor
from placelint.tensorflow.runtime.variables import Variable
from placelint.tensorflow.runtime.xla import compile_gradient

_PASS_ON = frozenset(
    {"Identity", "RefIdentity", "ReadVariableOp", "AddN", "Snapshot", "PlaceholderWithDefault"}
)
_SUMS = frozenset({"Add", "AddV2", "AddN"})
_MAY_STAY_SPARSE = frozenset({"Add", "AddV2", "Sub", "Cast", "ConcatV2", "Switch", "Merge", "Enter", "Exit"})
_node_of = attrgetter("node")


def is_uncertain(gradient: Value) -> bool:
    """Whether a gradient may be dense or sparse."""
    return isinstance(gradient, Unknown) or (isinstance(gradient, Tensor) and gradient.node_.op == OPAQUE)


def _edges(node: Node) -> list[Output]:
    return [*node.inputs, *node.attrs["sources"]] if "sources" in node.attrs else node.inputs


def _ancestors(roots: Sequence[Node]) -> list[Node]:
    """Every node that the roots need, inputs first."""
    order = inputs_first(
        roots, lambda node: [each.node for each in _edges(node) if is_differentiable(each.dtype)]
    )
    current().spend(len(order) // 8)
    return order


def _source_output(source: Value) -> Output | None:
    """The output through which a tensor or variable enters the current graph."""
    found = getattr(source, "handle_", source) if isinstance(source, Operand) else None
    if not isinstance(found, Tensor):
        return None
    captured = runtime().graph.captures.get(found.output_)
    return found.output_ if captured is None else captured[1].output_


def backpropagate(
    ys: Value,
    xs: Sequence[Value],
    seeds: Value = None,
    *,
    colocate: bool = False,
    recorded: Collection[Node] | None = None,
) -> list[Value]:
    """The gradient of the sum of `ys` for each of `xs`. `seeds` are the gradients of `ys`.

    It flows only through the `recorded` ops, if those are given.
    """
    runtime().state(GradientOverrides).mark_ops()
    given = [y for y in leaves(ys) if y is not None]
    targets = [convert(y) for y in given]
    wanted = [_source_output(x) for x in xs]
    order = _ancestors([target.node_ for target in targets])
    leading = {output.node for output in wanted if output is not None}
    skipped = set() if recorded is None else {n for n in order if n.op != OPAQUE and n not in recorded}
    skipped -= {target.node_ for y, target in zip(given, targets, strict=True) if y is not target}
    if recorded is not None or runtime().outermost.is_eager:  # A tape does not watch what follows these.
        skipped.update(node for node in order if node.op == "StopGradient")
    for node in order:
        if node not in skipped and not leading.isdisjoint(map(_node_of, _edges(node))):
            leading.add(node)
    pending: dict[Output, list[Value]] = {}
    with internal():
        for target, seed in zip(targets, [*leaves(seeds), *[None] * len(targets)], strict=False):
            with colocated(target) if colocate else nullcontext():
                start = constant(1, target.dtype_, "grad_ys") if seed is None else seed
            pending.setdefault(target.output_, []).append(
                start if isinstance(start, Operand) else convert(start)
            )
        for node in reversed(order):
            if node in leading:
                _step_back(node, pending, set() if node in skipped else leading, colocate)
    # Code that was not followed may have used any source.
    is_lossy = any(node.op == OPAQUE and is_differentiable(node.dtypes[0]) for node in order)
    totals = [
        x if x is MORE else _total(output, pending, x, is_lossy) for x, output in zip(xs, wanted, strict=True)
    ]
    if is_lossy and _has_unseen_term(targets):
        return [opaque(each, dtype=each.values.dtype_) if _is_sparse(each) else each for each in totals]
    return totals


def _is_sparse(gradient: Value) -> bool:
    return isinstance(gradient, IndexedSlices) and isinstance(gradient.values, Tensor)


def _has_unseen_term(losses: Sequence[Tensor]) -> bool:
    """Whether a loss adds a term from nowhere, which may be a penalty that makes every gradient dense."""
    pending, seen = [(loss.node_, False) for loss in losses], set()
    while pending:
        node, is_added = pending.pop()
        if node.op == OPAQUE and is_added and not node.attrs.get("sources"):
            return True
        if node not in seen and (node.op in _SUMS or node.op in ("Mul", "Identity")):
            seen.add(node)
            pending += [(given.node, is_added or node.op in _SUMS) for given in node.inputs]
    return False


def _total(output: Output | None, pending: dict[Output, list[Value]], x: Value, is_lossy: bool) -> Value:
    """The gradient that reached a source. With none it is None, unless unseen code may supply one."""
    if output is None:
        return Unknown("a gradient")
    found = pending.get(output)
    if found:
        return found[0]
    return opaque(dtype=x.dtype_) if is_lossy and is_differentiable(x.dtype_) else None


def _step_back(node: Node, pending: dict[Output, list[Value]], leading: set[Node], colocate: bool) -> None:
    """Passes the gradients of one op's outputs on to its inputs."""
    outputs = [record_of(Output, (node, position)) for position in range(len(node.dtypes))]
    if pending.keys().isdisjoint(outputs):
        return
    with colocated(operation(runtime().graph, node)) if colocate else nullcontext():
        for output in outputs:
            if len(pending.get(output, ())) > 1:
                pending[output] = [_sum(pending[output])]
        edges = _edges(node)
        if leading.isdisjoint(map(_node_of, edges)):
            return
        incoming = [pending[output][0] if output in pending else None for output in outputs]
        reads = _through_bodies(node, incoming, leading) if node.op in FUNCTIONAL else {}
        with named(f"{node.name}_grad"):
            results = _derive(node, incoming)
    is_plain_call = node.op in CALLS and node.functions and "gradient" not in node.attrs
    ignored = _ignored_inputs(node) if is_plain_call else ()
    for position, (edge, result) in enumerate(zip(edges, [*results, *[...] * len(edges)], strict=False)):
        if position in ignored:
            continue
        if result is not None and edge.node in leading and is_differentiable(edge.dtype):
            gradient = _unknown_gradient(incoming, is_traced=position in reads) if result is ... else result
            if position in reads and isinstance(gradient, Tensor):
                gradient.node_.attrs["reads"] = reads[position]
            pending.setdefault(edge, []).append(gradient)


def _ignored_inputs(call: Node) -> set[int]:
    """The positions of the inputs on which no result of a call depends. They get no gradient."""
    body = call.functions[0]
    needed = set(_ancestors([result.node for result in body.results]))
    if body.possible_results or any(node.op == OPAQUE for node in needed):
        return set()
    return {position for position, argument in enumerate(body.arguments) if argument not in needed}


def _unknown_gradient(incoming: list[Value], *, is_traced: bool) -> Tensor:
    """Unless its reads were traced, it may or may not need the gradients that came in."""
    made = opaque()
    if not is_traced:
        made.node_.attrs["may_read"] = [each.output_ for each in incoming if isinstance(each, Tensor)]
    return made


def _through_bodies(call: Node, incoming: list[Value], leading: set[Node]) -> dict[int, Reads]:
    """What each input's gradient reads. The gradient of a compiled call is compiled too."""
    graph = runtime().graph
    if not (graph.is_function or call.attrs.get(COMPILED)):
        return {}
    backward = Backward()
    given = {n: (each.output_,) for n, each in enumerate(incoming) if isinstance(each, Tensor)}
    reads = backward.through(call, given, call.inputs)
    if graph.is_eager:
        wanted = [each for n in reads if call.inputs[n].node in leading for each in reads[n]]
        compile_gradient(call, backward.uncompilable, wanted)
    else:
        graph.nodes += backward.uncompilable
    return reads


def _sum(terms: list[Value]) -> IndexedSlices | Tensor:
    """Adds gradients: first on each device, then across. Only sparse terms give a sparse sum."""
    if all(isinstance(term, IndexedSlices) for term in terms):
        values = emit("ConcatV2", [term.values for term in terms], 0, name="concat")
        return IndexedSlices(values, terms[0].indices, terms[0].dense_shape)
    dense = [term for term in terms if isinstance(term, Tensor) and not is_uncertain(term)]
    if not dense:
        return opaque(*terms)
    if len(dense) < len(terms) or runtime().graph.is_eager:
        return add_n(terms)
    by_device: dict[str, list[Tensor]] = {}
    for term in dense:
        by_device.setdefault(term.device, []).append(term)
    partial_sums = []
    for device in sorted(by_device):
        with colocated(by_device[device][0], True):
            partial_sums.append(add_n(by_device[device]))
    return add_n(partial_sums)


def _derive(node: Node, incoming: list[Value]) -> list[Value]:
    """The gradient of each input. Ellipsis, or a short list, leaves one unknown."""
    state = runtime()
    gradient = next(each for each in incoming if each is not None)
    if "gradient" in node.attrs:
        return list(node.attrs["gradient"](incoming))
    if OVERRIDE in node.attrs:
        return _overridden(node, incoming)
    if node.op in _PASS_ON:
        return [gradient] * len(node.inputs)
    if node.op in ("ResourceGather", "Gather", "GatherV2"):
        return [_gather_gradient(node, gradient), None, None]
    recorded = state.catalog.gradient(node.op)
    if recorded is None or recorded.flows is None or recorded.sparse:
        return []
    if node.op in _MAY_STAY_SPARSE and (isinstance(gradient, IndexedSlices) or is_uncertain(gradient)):
        return [opaque(gradient)] * len(node.inputs)
    is_aligned = len(recorded.flows) == len(node.inputs)
    dense = convert(gradient)
    results: list[Value] = []
    for position, given in enumerate(node.inputs):
        if not is_differentiable(given.dtype) or not recorded.flows[position if is_aligned else 0]:
            results.append(None)
            continue
        result, dtype = dense, base_dtype(given.dtype)
        steps = recorded.steps[position] if is_aligned else ()
        for op in steps or (("Reshape",) if is_uncertain(dense) or dense.dtype_ != dtype else ()):
            type_attr = state.catalog.type_attr(op) or "T"
            kernels = state.catalog.kernels(op, {**node.attrs, type_attr: dtype})
            # The recorded ops are those for float32, and a cast's gradient is another cast.
            if dtype != "float32" and kernels is not None and "GPU" not in dict(kernels):
                kernels = None
            attrs: dict[str, Value] = {
                type_attr: dtype,
                "data_format": node.attrs.get("data_format"),
                "gradient_of": node,
                "reads": read_by_gradient(node, position),
            }
            exact = node.is_certain and dtype == "float32"
            result = output_of(add_node(op, [result], [dtype], op, kernels, attrs=attrs, exact=exact))
        results.append(result)
    return results


def _overridden(node: Node, incoming: list[Value]) -> list[Value]:
    """The gradients from the function that a `gradient_override_map` named."""
    state, name = runtime(), node.attrs[OVERRIDE]
    function = state.state(GradientOverrides).functions.get(name)
    if function is None:
        return incoming[:1] if name in _PASS_ON else []
    op = operation(state.graph, node)
    return _call_custom(lambda *given: call(function, op, *given), len(incoming), incoming)[len(incoming) :]


@models("RegisterGradient")
class RegisterGradient(Model):
    """The decorator that registers a gradient function under a name."""

    def __init__(self, op_type: Value) -> None:
        self.name_ = op_type

    def __call__(self, f: Value) -> Value:
        if isinstance(self.name_, str) and not is_vague(self.name_):
            runtime().state(GradientOverrides).functions[self.name_] = f
        return f


def _gather_gradient(node: Node, gradient: Value) -> Value:
    """Sparse along axis 0, dense along another, and Ellipsis if the axis is unknown."""
    graph = runtime().graph
    if node.op != "ResourceGather":
        with colocated(tensor(graph, node.inputs[0])):
            add_node("Shape", [], ["int32"], "Shape", EVERY_KERNEL)
    axis = node.attrs.get("axis") if node.op == "GatherV2" else 0
    if axis is None:
        return ...
    values = emit("Reshape", convert(gradient), [0])
    indices = emit("Reshape", tensor(graph, node.inputs[1]), [0])
    return IndexedSlices(values, indices, opaque(dtype="int32")) if axis == 0 else values


@models("gradients")
def gradients(
    ys: Value,
    xs: Value,
    grad_ys: Value = None,
    name: Value = "gradients",
    colocate_gradients_with_ops: Value = None,
    gate_gradients: Value = False,
    unconnected_gradients: Value = None,
) -> list[Value] | Unknown:
    if isinstance(xs, Unknown):
        return Unknown("gradients", sources_of([ys]))
    # TensorFlow 2's form has no such argument, and always colocates.
    colocate = colocate_gradients_with_ops is None or bool(colocate_gradients_with_ops)
    with named(name, "gradients"):
        found = backpropagate(ys, xs if isinstance(xs, list | tuple) else [xs], grad_ys, colocate=colocate)
        if gate_gradients is True and sum(each is not None for each in found) > 1:
            with internal(), on_device(None), colocated(None, True):
                found = gate(found)
    return _fill_unconnected(found, unconnected_gradients)


def gate(found: list[Value]) -> list[Value]:
    """`tf.tuple`, which must not make a gradient of unknown kind look dense."""
    waited = gated([None if is_uncertain(each) else each for each in found])
    return [each if is_uncertain(each) else new for each, new in zip(found, waited, strict=True)]


def _fill_unconnected(found: list[Value], policy: Value) -> list[Value]:
    wants_zeros = policy == "zero" or getattr(policy, "name", None) == "ZERO"
    return [opaque() if each is None and wants_zeros is True else each for each in found]


@models("GradientTape")
class GradientTape(Model):
    """It notes only which ops it saw, because eager ops remember their inputs here as a graph's do."""

    recorded_: set[Node] | None = None  # None until it is entered.
    watched_: list[Value] | None = None  # None if it watches each variable that is used.
    has_escaped_ = False  # Unseen code may have made it record at any time.

    def __init__(self, persistent: Value = False, watch_accessed_variables: Value = True) -> None:
        state = runtime()
        self.watched_ = [] if watch_accessed_variables is False else None
        if state.behaviour.tapes_start_runtime and state.graph.is_eager:
            state.startup.start()

    def _escape_(self) -> None:
        self.has_escaped_ = True

    def __enter__(self) -> GradientTape:
        if self.recorded_ is None:
            self.recorded_ = set()
        runtime().recordings.append(self.recorded_)
        return self

    def __exit__(self, *_: Value) -> None:
        state = runtime()
        state.recordings = [each for each in state.recordings if each is not self.recorded_]

    @contextmanager
    def paused_(self) -> Iterator[None]:
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def reset(self) -> None:
        if self.recorded_ is not None:
            self.recorded_.clear()

    def watch(self, tensor: Value) -> None:
        given = leaves(tensor)
        if self.watched_ is not None:
            self.watched_ = [*self.watched_, *given] if all(isinstance(x, Operand) for x in given) else None

    def overlooks_(self, source: Value) -> bool:
        """Whether it is a variable that the tape was not told to watch."""
        if self.watched_ is None or self.has_escaped_ or not isinstance(source, Variable):
            return False
        return _source_output(source) not in map(_source_output, self.watched_)

    def stop_recording(self) -> Scope:
        return Scope(self.paused_)

    def gradient(
        self,
        target: Value,
        sources: Value,
        output_gradients: Value = None,
        unconnected_gradients: Value = None,
    ) -> Value:
        if isinstance(sources, Unknown):
            return Unknown("gradients", sources_of([target]))
        with named("gradient_tape"):
            wanted = [x for x in leaves(sources) if x is not MORE]
            recorded = None if self.has_escaped_ else self.recorded_
            overlooked = [self.overlooks_(x) for x in wanted]
            watched = [x for x, is_out in zip(wanted, overlooked, strict=True) if not is_out]
            given = iter(backpropagate(target, watched, output_gradients, recorded=recorded))
            found = [None if is_out else next(given) for is_out in overlooked]
        results = iter(_fill_unconnected(found, unconnected_gradients))
        return map_leaves(lambda _: next(results), sources)


class _CustomGradient(Model):
    """A function under `tf.custom_gradient`. An IdentityN ties its results to its inputs."""

    def __init__(self, function: Value) -> None:
        self.__wrapped__ = function

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        answer = call(self.__wrapped__, *arguments, **keywords)
        if not isinstance(answer, list | tuple) or len(answer) != 2:
            return Unknown("a custom gradient", sources_of([answer, *arguments]))
        results = [convert(each) for each in leaves(answer[0])]
        inputs = [convert(each) for each in leaves(arguments) if isinstance(each, Operand)]
        joined = emit("IdentityN", [*results, *inputs])
        names = [parameter[0] for parameter in getattr(answer[1], "parameters", ())]
        if "variables" not in names:
            joined[0].node_.attrs["gradient"] = partial(_call_custom, answer[1], len(results))
        outputs = iter(joined)
        return map_leaves(lambda _: next(outputs), answer[0])


def _call_custom(function: Value, count: int, incoming: list[Value]) -> list[Value]:
    state = runtime()
    depth, state.library_depth = state.library_depth, 0
    try:
        returned = call(function, *[opaque() if each is None else each for each in incoming[:count]])
    finally:
        state.library_depth = depth
    found = [each if each is None or isinstance(each, Operand) else ... for each in leaves(returned)]
    return [*[None] * count, *found]


@models("custom_gradient")
def _custom_gradient(f: Value = None) -> Value:
    return _custom_gradient if f is None else _CustomGradient(f)

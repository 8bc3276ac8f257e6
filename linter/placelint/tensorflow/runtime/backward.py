"""What the gradient of a call, a `cond` or a loop holds that XLA cannot compile, and which values it reads.

Backward functions are not built, because they hardly bear on placement. This is what XLA needs of them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from placelint.graph.devices import ANYWHERE
from placelint.graph.nodes import Function, Node, Output
from placelint.interpreter.modelling import current
from placelint.placement.ops import BRANCHES, FUNCTIONAL
from placelint.tensorflow.runtime.dtypes import is_differentiable
from placelint.tensorflow.runtime.state import runtime

# The gradient for one input of these reads the other inputs.
_PRODUCTS = frozenset(
    {
        *("Mul", "MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "Einsum"),
        *("Conv2D", "Conv3D", "Conv2DBackpropInput", "DepthwiseConv2dNative"),
    }
)
# The gradient of these reads all their inputs, or their result.
_NONLINEAR = frozenset(
    {
        *("Square", "SquaredDifference", "Abs", "Pow", "Sqrt", "Rsqrt", "Exp", "Log", "Log1p", "Sin", "Cos"),
        *("Tanh", "Sigmoid", "Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Softmax"),
        *("Maximum", "Minimum", "Max", "Min", "Prod", "MaxPool", "MaxPoolWithArgmax", "L2Loss", "Dilation2D"),
        *("LogSoftmax", "SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits"),
        *("ResizeBilinear", "ResizeBicubic", "ScaleAndTranslate", "CropAndResize"),
    }
)
_PASS_ON = frozenset({"Identity", "ReadVariableOp", "AddN"})
_MOST_READS = 8

Reads = tuple[Output, ...]


def read_by_gradient(node: Node, position: int) -> list[Output]:
    """The forward values that an input's gradient surely needs. They keep it from being a constant."""
    if node.op in _PRODUCTS:
        return [given for other, given in enumerate(node.inputs) if other != position]
    return node.inputs if node.op in _NONLINEAR else []


class Backward:
    """Follows gradients back through the bodies of one op. Every value read is one outside those bodies."""

    def __init__(self) -> None:
        self.uncompilable: list[Node] = []  # Stand-ins for the gradient ops met that XLA lacks.

    def through(
        self, call: Node, incoming: Mapping[int, Reads], outside: Sequence[Output | None]
    ) -> dict[int, Reads]:
        """What the gradient of each input reads, given that of each output. Both are by position.

        `outside` has, for each input, a value outside that it surely depends on.
        """
        first = int(call.op in BRANCHES)
        found: dict[int, Reads] = {}
        for body in call.functions if call.op in BRANCHES else call.functions[-1:]:
            reached = self._through_body(body, incoming, outside[first:])
            for position, argument in enumerate(body.arguments, first):
                if Output(argument) in reached:
                    found[position] = _joined(found.get(position, ()), reached[Output(argument)])
        return found

    def _through_body(
        self, body: Function, incoming: Mapping[int, Reads], outside: Sequence[Output | None]
    ) -> dict[Output, Reads]:
        current().spend(len(body.nodes) // 8)
        roots = dict(zip(body.arguments, outside, strict=False))
        for node in body.nodes:
            if node.op != "_Arg" and not node.functions:
                inputs = (given for position, given in enumerate(node.inputs) if _flows(node, position))
                roots[node] = next(filter(None, (roots.get(given.node) for given in inputs)), None)
        reads: dict[Output, Reads] = {}
        for position, result in enumerate(body.results):
            if position in incoming:
                reads[result] = _joined(reads.get(result, ()), incoming[position])
        for node in reversed(body.nodes):
            own = {n: reads[Output(node, n)] for n in range(len(node.dtypes)) if Output(node, n) in reads}
            if not own:
                continue
            if node.op in FUNCTIONAL:
                passed = self.through(node, own, [roots.get(given.node) for given in node.inputs])
            else:
                passed = self._through_op(node, _joined(*own.values()), roots)
            for position, given in enumerate(node.inputs):
                if position in passed:
                    reads[given] = _joined(reads.get(given, ()), passed[position])
        return reads

    def _through_op(self, node: Node, own: Reads, roots: Mapping[Node, Output | None]) -> dict[int, Reads]:
        catalog = runtime().catalog
        recorded = catalog.gradient(node.op)
        passed: dict[int, Reads] = {}
        for position in range(len(node.inputs)):
            if not _flows(node, position):
                continue
            values = (roots.get(given.node) for given in read_by_gradient(node, position))
            passed[position] = _joined(own, tuple(filter(None, values)))
            is_aligned = recorded is not None and len(recorded.steps) == len(node.inputs)
            for op in recorded.steps[position] if recorded and is_aligned else ():
                if catalog.xla_compiles(op, {}, "GPU") is False:
                    made = Node(op, op, current().stack(), [], (None,), None, ANYWHERE, internal=True)
                    made.attrs, made.is_certain = (
                        {"reads": passed[position], "gradient_of": node},
                        node.is_certain,
                    )
                    self.uncompilable.append(made)
                    passed[position] = (Output(made),)
        return passed


def _joined(*groups: Reads) -> Reads:
    """Leaving some out can only hide a failure, and the ops that XLA lacks are the last to go."""
    distinct = dict.fromkeys(each for group in groups for each in group)
    return tuple(sorted(distinct, key=lambda each: "gradient_of" not in each.node.attrs))[:_MOST_READS]


def _flows(node: Node, position: int) -> bool:
    """Whether a gradient surely reaches this input."""
    if not is_differentiable(node.inputs[position].dtype):
        return False
    if node.op in _PASS_ON or ("gradient" in node.attrs and runtime().catalog.op(node.op) is None):
        return True
    recorded = runtime().catalog.gradient(node.op)
    if recorded is None or not recorded.flows or "gradient" in node.attrs:
        return False
    return recorded.flows[position if len(recorded.flows) == len(node.inputs) else 0]

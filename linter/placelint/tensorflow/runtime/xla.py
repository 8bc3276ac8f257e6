"""What XLA makes of a compiled function when it is called: the ops and strings that it refuses."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Function, Node, Output
from placelint.interpreter.modelling import current
from placelint.placement.ops import EVERY_KERNEL, FUNCTIONAL
from placelint.tensorflow.runtime.eager import device_of
from placelint.tensorflow.runtime.errors import error_class
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.pruning import COMPILED, Certainty, every_op, survivors
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import Compilation, Uncompilable, XlaChoice

# TensorFlow replaces these, or lifts them out of the function, before XLA sees it.
_NEVER_SEEN = FUNCTIONAL | {
    *("_Arg", "Placeholder", "VarHandleOp"),
    *("Switch", "Merge", "Enter", "Exit", "LoopCond", "NextIteration"),
}


def compile_call(
    call: Node, device: DeviceName, *, lacks_resources: bool, is_run: Callable[[], Certainty]
) -> None:
    """Records the call. `lacks_resources` says that it has already failed on a resource elsewhere."""
    choice: XlaChoice = call.attrs[COMPILED]
    body = call.functions[0]
    kinds = [device.type] if device.type in ("CPU", "GPU") else ["CPU", "GPU"]
    found = [*_strings(call), *_ops(body, kinds, skips_resources=lacks_resources)]
    if found and not holds(is_run(), call, "`{}` runs"):
        found = []
    if found:
        error = error_class("InvalidArgumentError")(None, None, "Detected unsupported operations")
        if current().recovers_from(error):
            current().throw(error)
    runtime().trace.compilations.append(Compilation(body, call.stack, device, choice, tuple(found)))
    if found:
        note_failure()


def compile_gradient(call: Node, uncompilable: list[Node], results: list[Output]) -> None:
    """Eager code runs the backward function of a compiled call. All that it reads is an argument."""
    if not uncompilable:
        return
    stack = current().stack()
    incoming = Node("gradient", "_Arg", stack, [], (None,), EVERY_KERNEL, internal=True)
    for node in uncompilable:
        node.inputs = [Output(incoming)]
    body = Function(call.functions[0].name, [incoming, *uncompilable], [incoming], results)
    backward = Node(call.name, call.op, stack, attrs=call.attrs, functions=(body,))
    compile_call(backward, device_of(call), lacks_resources=False, is_run=lambda: Certainty.SURELY)


def holds(certainty: Certainty, node: Node, clause: str) -> bool:
    """What is only likely is presumed, so that an error that rests on it becomes a warning."""
    if certainty is Certainty.MAYBE:
        return current().presume(node.stack.site, clause)
    return certainty is Certainty.SURELY


def _strings(call: Node) -> list[Uncompilable]:
    """A string cannot enter or leave, even if it is not used."""
    body = call.functions[0]
    taken = [Uncompilable("argument", given.node) for given in call.inputs if given.dtype == "string"]
    returned = [result.node for result in body.results if result.dtype == "string"]
    return taken or [Uncompilable("result", node) for node in returned if node.op == "Const"]


def _lacks_kernel(node: Node, kinds: Sequence[str]) -> bool:
    catalog = runtime().catalog
    if node.op in _NEVER_SEEN:
        return False
    if any(catalog.xla_compiles(node.op, node.attrs, kind) is not False for kind in kinds):
        return False
    # With a dtype that no device takes either, the op is a type error or was never made like this.
    return bool(node.kernels) or catalog.xla_compiles(node.op, {}, kinds[0]) is False


def _ops(body: Function, kinds: Sequence[str], *, skips_resources: bool) -> list[Uncompilable]:
    suspects = [node for node in every_op(body) if _lacks_kernel(node, kinds)]
    if skips_resources:
        suspects = [node for node in suspects if all(given.dtype != "resource" for given in node.inputs)]
    if not suspects:
        return []
    kept = survivors(body, is_compiled=True)
    found: dict[Node, None] = {}
    # A string is reported where it arises, and not again at each op that it passes through.
    tainted = {node for node in body.arguments if node.dtypes == ("string",)}
    for node in filter(kept.__contains__, suspects):
        if any(given.node in tainted for given in node.inputs if given.dtype == "string"):
            tainted.add(node)
        elif node.is_certain:
            tainted.add(node)
            if holds(kept[node], node, "`{}` is needed and is not a constant"):
                found[node] = None
    lines = {node.stack.site for node in found}
    for node in filter(kept.__contains__, suspects):
        if not node.is_certain and node not in tainted and node.stack.site not in lines:
            current().lose_sight(
                f"This call in `{body.name}` may make the op {node.op}, which XLA cannot compile.",
                "Run it once with `jit_compile=True`, or move the call out of the compiled function.",
                node.stack,
            )
    return [Uncompilable("op", node, node.attrs.get("gradient_of")) for node in found]

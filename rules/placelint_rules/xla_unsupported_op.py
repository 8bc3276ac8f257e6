"""A function that XLA compiles holds an op, or takes a string, that XLA has no kernel for.

TensorFlow raises "Detected unsupported operations when trying to compile graph" when the function is
called, not when it is traced. XLA lacks `tf.print`, `py_function`, `numpy_function`, string ops and string
arguments, summaries that have a writer, lookup tables, bicubic, area, Lanczos and antialiased resizing,
affine transforms, several ragged and sparse ops, and cuDNN's recurrent layers. Gradients count, so
nearest-neighbour resizing fails only in training.

It fails in a branch that is never taken, in a nested function with `jit_compile=False`, and under a CPU
scope. It does not fail for an op with no side effect whose result is unused, or whose inputs are all
constants and whose result has a known shape. If either depends on code that was not followed, the finding
is a warning.

Keras 3 compiles `fit`, `evaluate` and `predict` by default when it sees a GPU, so the same code works on a
machine without one. With no hardware declared, that failure is a warning.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow as tf


@tf.function(jit_compile=True)
def total(values):
    result = tf.reduce_sum(values)
    tf.print(result)
    return result


total(tf.ones([4]))
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow as tf


@tf.function(jit_compile=True)
def total(values):
    return tf.reduce_sum(values)


tf.print(total(tf.ones([4])))
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.nodes import Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, propose, set_keyword_of_each
from placelint.rule import Rule
from placelint.tensorflow import catalog
from placelint.trace import Compilation, Trace, Uncompilable
from placelint_rules._wording import dtype_of
from placelint_rules._xla import how_to_turn_off, turned_off, why_compiled

_NO_RESCUE = "Soft placement does not help."
# By the start of an op's type.
_ALTERNATIVES = {
    ("Print", "StringFormat"): "return the value and print it outside the compiled function",
    ("PyFunc", "EagerPyFunc"): "write it with TensorFlow's ops, call it outside the compiled function",
    ("ResizeBicubic", "ResizeArea", "ScaleAndTranslate"): 'resize with "bilinear" and no antialiasing',
    ("ResizeNearestNeighborGrad",): 'resize with "bilinear" or `tf.repeat`',
    ("CudnnRNN",): "give the layer `use_cudnn=False`",
    ("Write",): "return the value and write the summary outside the compiled function",
    ("DebugNumericSummary",): "remove this call",
}


class XlaUnsupportedOp(Rule):
    name = "xla-unsupported-op"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        for compilation in trace.compilations:
            for refused in compilation.refused:
                diagnose = _diagnose_op if refused.kind == "op" else _diagnose_string
                yield diagnose(compilation, refused, trace)


def _diagnose_op(compilation: Compilation, refused: Uncompilable, trace: Trace) -> Diagnosis:
    node, forward, name = refused.node, refused.gradient_of, compilation.body.name
    what = _described(node, trace.version)
    at = Label(node.stack.site, f"makes {node.op}")
    related = [why_compiled(compilation.choice), Label(compilation.stack.site, f"runs `{name}`")]
    if forward is not None:
        what += f", the gradient of {forward.op}"
        at = Label(forward.stack.site, f"its gradient needs {node.op}")
        related.append(Label(node.stack.site, "takes the gradient"))
    other_way = next(
        (advice for starts, advice in _ALTERNATIVES.items() if node.op.startswith(starts)),
        "do this outside the compiled function",
    )
    return Diagnosis(
        f"`{name}` is compiled with XLA, which has no kernel for {what}",
        at,
        f"{other_way}, or {how_to_turn_off(compilation.choice)}. {_NO_RESCUE}",
        _apart_from(at, related),
        notes=_notes(compilation, trace),
        proposals=[*_without_cudnn(node), turned_off(compilation.choice)],
    )


def _without_cudnn(node: Node) -> Iterator[Proposal]:
    if node.op.startswith("CudnnRNN"):
        edit = set_keyword_of_each(node.stack.site, "use_cudnn", "False", "GRU", "LSTM")
        yield propose("Give the layer `use_cudnn=False`", edit, safety="unsafe")


def _diagnose_string(compilation: Compilation, refused: Uncompilable, trace: Trace) -> Diagnosis:
    name, verb = compilation.body.name, "take" if refused.kind == "argument" else "return"
    at = Label(compilation.stack.site, f"`{name}` {verb}s a string tensor")
    related = [why_compiled(compilation.choice), Label(refused.node.stack.site, "the string comes from here")]
    return Diagnosis(
        f"`{name}` is compiled with XLA, which cannot {verb} a string tensor",
        at,
        f"keep strings outside the compiled function, or {how_to_turn_off(compilation.choice)}. {_NO_RESCUE}",
        _apart_from(at, related),
        notes=_notes(compilation, trace),
        proposals=[turned_off(compilation.choice)],
    )


def _described(node: Node, version: str) -> str:
    """The op's type, with its dtype if XLA takes others."""
    dtype = dtype_of(node, version)
    takes_others = catalog.load(version).xla_compiles(node.op, {}, "GPU") is not False
    return f"{node.op} of {dtype}" if dtype and takes_others else node.op


def _apart_from(at: Label, labels: Iterable[Label]) -> list[Label]:
    first, *others = labels
    return [first, *(label for label in others if label.site != at.site)]


def _notes(compilation: Compilation, trace: Trace) -> list[str]:
    if compilation.choice.is_automatic and trace.hardware is None:
        return ["Keras's default brings this failure on any machine with a GPU."]
    return []

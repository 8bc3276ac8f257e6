"""The tuples of tensors that queues and staging areas hold."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, is_open, is_vague
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import convert
from placelint.tensorflow.runtime.partial_ops import sketch_all
from placelint.tensorflow.runtime.tensors import Tensor

QueueElement = Tensor | list[Tensor] | dict[str, Tensor] | Unknown


class Components:
    """The dtypes of the tensors in one element, and their names if it is a dict."""

    def __init__(self, dtypes: Value, names: Value) -> None:
        listed = dtypes if isinstance(dtypes, list | tuple) else [dtypes]
        self.is_counted = not isinstance(dtypes, Unknown) and not is_open(listed) and not is_vague(names)
        self.dtypes = [dtype_name(each) for each in listed]
        self._names = [names] if isinstance(names, str) else names

    def converted(self, values: Value) -> list[Tensor]:
        if isinstance(values, dict):
            values = [dict.get(values, name) for name in self._names or ()] if self.is_counted else []
        listed = values if isinstance(values, list | tuple) else [values]
        return [
            convert(value, dtype, f"component_{position}")
            for position, (value, dtype) in enumerate(zip(listed, self.dtypes, strict=False))
        ]

    def taken(self, op: str, inputs: list[Tensor], name: Value, *, unwrap: bool) -> QueueElement:
        """Adds an op that gives one tuple, and returns that in the form that the user expects."""
        outputs = sketch_all(op, inputs, self.dtypes, name)
        if not self.is_counted:
            return Unknown("a queue's element", tuple(outputs))
        if self._names:
            return dict(zip(self._names, outputs, strict=False))
        return outputs[0] if unwrap and len(outputs) == 1 else outputs

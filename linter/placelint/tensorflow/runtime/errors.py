"""The exceptions of `tf.errors`."""

from __future__ import annotations

from functools import cache

from placelint.interpreter.modelling import Value


class OpError(Exception):
    """`tf.errors.OpError`, the base of every error that running an op raises."""

    def __init__(self, node_def: Value = None, op: Value = None, message: Value = "", *_: Value) -> None:
        super().__init__(message)
        self.node_def, self.op, self.message = node_def, op, message


@cache
def error_class(name: str) -> type[OpError]:
    return OpError if name == "OpError" else type(name, (OpError,), {})

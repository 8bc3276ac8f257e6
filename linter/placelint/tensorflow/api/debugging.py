"""`tf.debugging.enable_check_numerics`, which adds a check to each float that a traced function makes."""

from __future__ import annotations

from placelint.interpreter.modelling import current
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tracing import FunctionSettings


@models("debugging.enable_check_numerics")
def _enable_check_numerics() -> None:
    runtime().state(FunctionSettings).checks_numerics_since = current().stack()


@models("debugging.disable_check_numerics")
def _disable_check_numerics() -> None:
    runtime().state(FunctionSettings).checks_numerics_since = None

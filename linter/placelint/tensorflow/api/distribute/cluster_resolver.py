"""`tf.distribute.cluster_resolver`. Programs ask it for a TPU, and fall back when it raises."""

from __future__ import annotations

from placelint.interpreter.modelling import MachineFact, Model, Unknown, Value, current, library_result
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime


def _find_tpu(name: Value) -> None:
    """With no name, it looks for one in the environment, and only a machine with a TPU sets that."""
    if name is not None and not (isinstance(name, str) and not name):
        return
    machine, hardware = current(), runtime().assumptions.hardware
    error = ValueError("Please provide a TPU Name to connect to.")
    if hardware is not None:
        is_absent = not hardware.is_cluster and "TPU" not in hardware.local_devices
    else:
        is_absent = machine.recovers_from(error) and machine.decide(
            Unknown(MachineFact("whether it has no TPU"))
        )
    if is_absent:
        machine.throw(error)


@models("distribute.cluster_resolver.TPUClusterResolver", "contrib.cluster_resolver.TPUClusterResolver")
class TPUClusterResolver(Model):
    """The resolver of a TPU's address. All that it says of the TPU is unknown."""

    def __init__(self, tpu: Value = None, *_place: Value, **_options: Value) -> None:
        _find_tpu(tpu)

    @staticmethod
    def connect(tpu: Value = None, zone: Value = None, project: Value = None) -> Value:
        _find_tpu(tpu)
        return library_result("tensorflow.distribute.cluster_resolver.TPUClusterResolver.connect")

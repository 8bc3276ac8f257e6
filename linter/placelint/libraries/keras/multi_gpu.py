"""`keras.utils.multi_gpu_model`: calls one model on each GPU, and refuses a GPU that its session lacks."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, ElementType, Unknown, Value, call, current
from placelint.libraries.keras.backend import get_session
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.training import Trainer
from placelint.tensorflow.api.session import BaseSession
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import api, internal, runtime
from placelint.tensorflow.runtime.visible_devices import logical_counts
from placelint.trace import DeviceIndex


def _require_gpus(needed: int) -> None:
    machine, session = current(), get_session()
    is_known = isinstance(session, BaseSession) and session.is_local_
    present = session.counts_.gpus if is_known else None
    error = ValueError("To call `multi_gpu_model`, we expect more devices to be available")
    if machine.recovers_from(error):
        # With a fallback, the call is the program's way of asking about the machine.
        present = logical_counts(for_guard=True).gpus if is_known and present is None else present
        if present is not None and present < needed:
            machine.throw(error)
        return
    too_few = present if present is not None and present < needed else None
    runtime().trace.device_indices.append(
        DeviceIndex(machine.stack(), machine.site(), "GPU", needed, too_few, "multi_gpu_model")
    )
    if too_few is not None:
        note_failure()


@in_keras("utils.multi_gpu_model", "utils.multi_gpu_utils.multi_gpu_model")
def _multi_gpu_model(model: Value, gpus: Value = None, cpu_merge: Value = True) -> Value:
    cards = list(range(min(gpus, 256))) if type(gpus) is int else gpus
    if not isinstance(cards, list | tuple) or not all(type(card) is int for card in cards):
        raise Declined("the GPUs are not known")
    if len(cards) < 2:
        return current().throw(ValueError("For multi-gpu usage to be effective, give two GPUs or more"))
    _require_gpus(max(cards) + 1)
    if not isinstance(model, Trainer):
        raise Declined("the model is not known")
    keras = api(model.generation_.package)
    inputs = getattr(model, "ends_", [None])[0]
    if inputs is None:
        inputs = keras.get("Input")(dtype=Unknown(ElementType()))
    replicas = []
    for card in cards:
        with internal(), api("compat.v1.device")(f"/gpu:{card}"), named(f"replica_{card}"):
            replicas.append(leaves(call(model, inputs)))
    with internal(), api("compat.v1.device")("/cpu:0" if cpu_merge else f"/gpu:{cards[0]}"):
        join = keras.get("layers").get("Concatenate")
        merged = [call(join(axis=0), list(parts)) for parts in zip(*replicas, strict=False)]
    return keras.get("Model")(inputs, merged[0] if len(merged) == 1 else merged)

"""Horovod: one process for each GPU, whose gradients are averaged between computing and applying them.

Which kernels its own ops have depends on how it was built, so their devices are unknown. They take no
variable, and so tie nothing together.
"""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Declined,
    Model,
    Unknown,
    Value,
    apply,
    call,
    get_attribute,
    iterate,
    library_result,
    set_attribute,
)
from placelint.libraries.launch import Fact
from placelint.libraries.namespaces import LibraryModule, nothing, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Operand

_FACTS: tuple[Fact, ...] = ("rank", "local_rank", "size", "local_size")
_QUESTIONS = """
    ccl_built cross_rank cross_size cuda_built ddl_built gloo_built gloo_enabled is_homogeneous is_initialized
    mpi_built mpi_enabled mpi_threads_supported nccl_built rocm_built allgather_object broadcast_object
"""
_CALLBACKS = """
    BroadcastGlobalVariablesCallback LearningRateScheduleCallback LearningRateWarmupCallback
    MetricAverageCallback
"""
_ELASTIC_CALLBACKS = "CommitStateCallback UpdateBatchStateCallback UpdateEpochStateCallback"


def _collective(tensor: Value = None, /, *_arguments: Value, **keywords: Value) -> Value:
    """`allreduce`, `allgather` or `broadcast`."""
    tensor = keywords.get("tensor", keywords.get("value", tensor))
    if isinstance(tensor, Operand):
        return opaque(tensor, dtype=dtype_of(tensor))
    return library_result("tensorflow.identity", tensor)


def _grouped(tensors: Value, *_arguments: Value, **_keywords: Value) -> Value:
    return list(map(_collective, tensors)) if isinstance(tensors, list | tuple) else _collective(tensors)


def _broadcast_variables(*_arguments: Value, **_keywords: Value) -> Value:
    """Each assignment runs beside its variable, whose initializer already needs that kernel."""
    return None if runtime().graph.is_eager else opaque()


def _distributed(*arguments: Value, **keywords: Value) -> Value:
    """An optimizer or a tape. Its gradients stay as dense or sparse as they were, unless it is told."""
    if keywords.get("sparse_as_dense", False) is not False or len(arguments) > 3:
        raise Declined("the gradients may be made dense")
    return arguments[0] if arguments else keywords.get("optimizer", keywords.get("gradtape"))


class _State(Model):
    """An elastic `State`, which holds what it is given as attributes."""

    def __init__(self, /, *arguments: Value, **values: Value) -> None:
        for name, value in values.items():
            # A restart restores the counters to what they had reached.
            set_attribute(self, name, Unknown(name) if isinstance(value, int | float) else value)

    commit = save = restore = sync = check_host_updates = on_reset = register_reset_callbacks = nothing


class _KerasState(_State):
    """`KerasState` and `TensorFlowKerasState`."""

    def __init__(self, model: Value, optimizer: Value = None, backend: Value = None, **values: Value) -> None:
        optimizer = get_attribute(model, "optimizer") if optimizer is None else optimizer
        super().__init__(model=model, optimizer=optimizer, **values)


def _run(func: Value, args: Value = (), kwargs: Value = None, *_arguments: Value, **_options: Value) -> Value:
    """`horovod.run`, which calls the function in a new process for each rank."""
    runtime().startup.is_followed = False  # What this process has set up does not carry over.
    apply(func, list(iterate(args)), kwargs if isinstance(kwargs, dict) else {})
    return Unknown("the ranks' results")


def horovod_module(library: PythonLibrary) -> LibraryModule:
    launch = library.environ.launch

    def fact(name: Fact) -> Value:
        return lambda process_set=None: launch.fact(name) if process_set is None else Unknown(name)

    def initialize(comm: Value = None, process_sets: Value = None) -> None:
        launch.fact("size")

    def question(name: str) -> Value:
        return lambda *_, **__: Unknown(f"what `hvd.{name}` gives")

    def callbacks(names: str) -> dict[str, Value]:
        """They copy values between ranks, and change no op's device."""
        return dict.fromkeys(names.split(), lambda *_, **__: call(api("compat.v1.keras.callbacks.Callback")))

    elastic = {
        **dict.fromkeys(("State", "ObjectState", "TensorFlowState"), _State),
        **dict.fromkeys(("KerasState", "TensorFlowKerasState"), _KerasState),
        **callbacks(_ELASTIC_CALLBACKS),
        "run": unchanged,
    }
    members: dict[str, Value] = {
        **{name: fact(name) for name in _FACTS},
        **{name: question(name) for name in _QUESTIONS.split()},
        **dict.fromkeys(("allreduce", "allgather", "broadcast", "reducescatter"), _collective),
        **dict.fromkeys(("grouped_allreduce", "grouped_allgather"), _grouped),
        **dict.fromkeys(("broadcast_variables", "broadcast_global_variables", "join"), _broadcast_variables),
        **dict.fromkeys(("DistributedOptimizer", "DistributedGradientTape"), _distributed),
        "init": initialize,
        "shutdown": nothing,
        "BroadcastGlobalVariablesHook": lambda *_, **__: call(api("compat.v1.train.SessionRunHook")),
        "callbacks": LibraryModule("horovod.keras.callbacks", callbacks(_CALLBACKS)),
        "elastic": LibraryModule("horovod.tensorflow.elastic", elastic),
    }
    keras = LibraryModule("horovod.keras", members)
    tensorflow = LibraryModule("horovod.tensorflow", {**members, "keras": keras})
    return LibraryModule("horovod", {"tensorflow": tensorflow, "keras": keras, "run": _run})

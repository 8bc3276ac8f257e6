"""How versions of TensorFlow differ in the graphs that they build: one record a version.

A model asks `runtime().behaviour` for a named difference, and never compares versions. The placer's
differences are in `graph/placer_rules.py`, and which names, ops and kernels exist is in the catalog.
"""

from __future__ import annotations

from typing import Final, NamedTuple


class Behaviour(NamedTuple):
    """What one version does, wherever two versions differ."""

    # --- Defaults
    # Eager execution, resource variables, control flow v2 and tensor equality are on from the start.
    starts_with_v2_behaviour: bool
    # Eager code places softly unless `set_soft_device_placement` says otherwise, whoever set it up.
    eager_soft_by_default: bool
    # Eager code takes "/device:*:0" for device 0 of any type, as a graph does.
    eager_takes_any_type: bool
    # `TestCase.session` does not pin its ops to the CPU unless it is told to.
    tests_use_gpu_by_default: bool
    # TF_USE_LEGACY_KERAS makes `tf.keras` stand for `tf_keras`.
    has_legacy_keras_switch: bool
    # `list_logical_devices` gives names that begin with the job, replica and task.
    logical_device_names_have_task: bool
    # An eager constant goes to the device of its scope. Otherwise it stays on a CPU, whatever is asked for.
    eager_constants_follow_scope: bool
    # Making a `GradientTape` in eager code starts the runtime.
    tapes_start_runtime: bool

    # --- Scopes and functions
    # Of nested `colocate_with` scopes, the outermost has the last word on an op's device.
    outermost_colocation_wins: bool
    # In a function, `colocate_with` a captured variable also asks for that variable's device.
    captured_anchors_keep_device: bool
    # In a graph, calling a `tf.function` that returns nothing gives the call's op.
    call_without_results_returns_op: bool
    # A later trace of a `tf.function` is affected by the variables that earlier ones were passed.
    traces_remember_passed_variables: bool
    # Under `colocate_with`, a loop's gradient starts from a VariableShape of each variable.
    loop_gradients_read_variable_shape: bool
    # A compiled function is not pruned first, so XLA refuses an op whose result nothing uses.
    xla_gets_unused_ops: bool
    # Every op of a compiled function and its callees is checked as it was traced, with nothing folded.
    xla_checks_ops_as_traced: bool

    # --- Ops and variables
    # `+` on numbers makes AddV2, not Add.
    plus_makes_add_v2: bool
    # `Variable.value` opens the variable's own device scope.
    reads_on_variable_device: bool
    # `Variable.sparse_read` ends with an Identity.
    sparse_read_adds_identity: bool
    # In a function, `embedding_lookup` colocates with the captured handle, not the variable.
    lookups_colocate_with_capture: bool
    # `TensorArray.size` makes an op even if the size is fixed.
    tensor_array_size_is_always_op: bool
    # A `FIFOQueue` is made in `init_scope`, on the CPU.
    fifo_queue_is_on_cpu: bool
    # oneDNN's kernels, which take channels first on a CPU, run unless TF_ENABLE_ONEDNN_OPTS=0 (from 2.9).
    onednn_by_default: bool
    # Even without them, FusedBatchNorm takes channels first on a CPU (as on 2.4).
    cpu_normalises_channels_first: bool

    # --- Training
    # `ExponentialMovingAverage` asks whether a variable is initialized on that variable's device.
    initialized_check_on_variable_device: bool
    # `FtrlOptimizer` makes its slots under `colocate_with` their variable.
    ftrl_colocates_slots: bool
    # The device scope in which `Checkpoint.write` joins its file names.
    checkpoint_host_device: str

    # --- tf.distribute
    # A replica cannot assign to a mirrored variable that has no aggregation.
    replica_updates_need_aggregation: bool

    # --- tf.data
    # `with_options` adds an OptionsDataset.
    options_are_dataset_op: bool
    # `Dataset.map` and its kin convert their function with AutoGraph.
    map_uses_autograph: bool
    # An initializable iterator adds tuning stages to a dataset that has no options.
    iterators_add_model_dataset: bool
    # Iterators and their ops are colocated with the dataset, not left to the open scopes.
    colocates_pipeline_end: bool
    # With no device scope open, an iterator is made on "/cpu:0".
    iterators_default_to_cpu: bool
    # The op behind `iter(dataset)`.
    anonymous_iterator_op: str

    # --- tf.random.Generator
    # The state is the variable `random_generator/StateVar`.
    generator_names_its_state: bool
    # A variable given as `state` is used as it is, not copied.
    generator_adopts_state_variable: bool
    # A draw reads and advances the state with RngReadAndSkip, then runs a stateless op.
    generator_uses_stateless_ops: bool
    # The global generator is made in `init_scope`.
    global_generator_in_init_scope: bool


_V1_15: Final = Behaviour(
    starts_with_v2_behaviour=False,
    eager_soft_by_default=False,
    eager_takes_any_type=False,
    tests_use_gpu_by_default=False,
    has_legacy_keras_switch=False,
    logical_device_names_have_task=True,
    eager_constants_follow_scope=True,
    tapes_start_runtime=True,
    outermost_colocation_wins=True,
    captured_anchors_keep_device=False,
    call_without_results_returns_op=True,
    traces_remember_passed_variables=False,
    loop_gradients_read_variable_shape=False,
    xla_gets_unused_ops=True,
    xla_checks_ops_as_traced=False,
    plus_makes_add_v2=False,
    reads_on_variable_device=True,
    sparse_read_adds_identity=True,
    lookups_colocate_with_capture=False,
    tensor_array_size_is_always_op=True,
    fifo_queue_is_on_cpu=False,
    onednn_by_default=False,
    cpu_normalises_channels_first=False,
    initialized_check_on_variable_device=False,
    ftrl_colocates_slots=True,
    checkpoint_host_device="cpu:0",
    replica_updates_need_aggregation=True,
    options_are_dataset_op=False,
    map_uses_autograph=False,
    iterators_add_model_dataset=True,
    colocates_pipeline_end=False,
    iterators_default_to_cpu=True,
    anonymous_iterator_op="AnonymousIterator",
    generator_names_its_state=False,
    generator_adopts_state_variable=False,
    generator_uses_stateless_ops=False,
    global_generator_in_init_scope=False,
)
_V2_22: Final = Behaviour(
    starts_with_v2_behaviour=True,
    eager_soft_by_default=True,
    eager_takes_any_type=True,
    tests_use_gpu_by_default=True,
    has_legacy_keras_switch=True,
    logical_device_names_have_task=False,
    eager_constants_follow_scope=True,
    tapes_start_runtime=False,
    outermost_colocation_wins=False,
    captured_anchors_keep_device=True,
    call_without_results_returns_op=False,
    traces_remember_passed_variables=True,
    loop_gradients_read_variable_shape=True,
    xla_gets_unused_ops=False,
    xla_checks_ops_as_traced=False,
    plus_makes_add_v2=True,
    reads_on_variable_device=False,
    sparse_read_adds_identity=False,
    lookups_colocate_with_capture=True,
    tensor_array_size_is_always_op=False,
    fifo_queue_is_on_cpu=True,
    onednn_by_default=True,
    cpu_normalises_channels_first=True,
    initialized_check_on_variable_device=True,
    ftrl_colocates_slots=False,
    checkpoint_host_device="CPU",
    replica_updates_need_aggregation=False,
    options_are_dataset_op=True,
    map_uses_autograph=True,
    iterators_add_model_dataset=False,
    colocates_pipeline_end=True,
    iterators_default_to_cpu=False,
    anonymous_iterator_op="AnonymousIteratorV3",
    generator_names_its_state=True,
    generator_adopts_state_variable=True,
    generator_uses_stateless_ops=True,
    global_generator_in_init_scope=True,
)
# Each older version of TensorFlow 2 is given by how it differs from the next.
_V2_19: Final = _V2_22._replace(xla_gets_unused_ops=True)
_V2_15: Final = _V2_19._replace(has_legacy_keras_switch=False)
_V2_10: Final = _V2_15._replace(call_without_results_returns_op=True, sparse_read_adds_identity=True)
_V2_4: Final = _V2_10._replace(
    tests_use_gpu_by_default=False,
    eager_constants_follow_scope=False,
    tapes_start_runtime=True,
    traces_remember_passed_variables=False,
    xla_checks_ops_as_traced=True,
    lookups_colocate_with_capture=False,
    onednn_by_default=False,
    options_are_dataset_op=False,
    iterators_add_model_dataset=True,
    anonymous_iterator_op="AnonymousIteratorV2",
    generator_names_its_state=False,
    generator_uses_stateless_ops=False,
)

BEHAVIOURS: Final = {
    "1.15": _V1_15,
    "2.4": _V2_4,
    "2.10": _V2_10,
    "2.15": _V2_15,
    "2.19": _V2_19,
    "2.22": _V2_22,
}

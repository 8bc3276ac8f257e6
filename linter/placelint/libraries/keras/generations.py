"""How the generations of Keras differ: one record each, and which of them each TensorFlow has.

A model asks its object's `generation_` for a named difference, and never which Keras it is.
"""

from __future__ import annotations

from functools import cache
from typing import Final, NamedTuple


class Generation(NamedTuple):
    """What one Keras does, wherever two differ."""

    # The path, as `api` takes it, under which its own classes are found.
    package: str
    # KERAS_BACKEND may put it on JAX or PyTorch, where it makes no TensorFlow op.
    has_backends: bool
    # A model's constructor makes its step counters, which starts the eager runtime.
    models_start_runtime: bool
    # The separate `keras` package that runs beside it only forwards to it. Keras 2.3 needs TensorFlow <= 2.2.
    package_forwards: bool

    # --- Weights
    # A weight is a `keras.Variable` around TensorFlow's variable, and only those are tracked.
    wraps_variables: bool
    # Layers and metrics are `tf.Module`s: they list the variables of modules that they hold, and back.
    is_tf_module: bool
    # `add_weight` takes the shape first, not the name.
    add_weight_takes_shape_first: bool
    # The count behind `dense_1` and `dense_2` starts again in each graph.
    numbers_names_per_graph: bool
    # `build`, and the constructors of metrics and optimizers, open a name scope for their weights.
    owners_name_their_weights: bool

    # --- Building
    # A layer is built before it is called, if need be by tracing `call` in a graph that is thrown away.
    # Otherwise `build` runs in `init_scope`, and the layers inside are built as `call` reaches them.
    builds_before_calling: bool
    # A layer counts as built when the user's `build` returns, even if that never says so.
    marks_built_after_build: bool
    # `Model.build` runs `call` once, to build the layers inside.
    model_build_runs_call: bool
    # In a graph, `Input` makes a Placeholder there.
    input_is_placeholder: bool
    # A layer casts floating inputs to its own dtype.
    casts_inputs: bool
    # What a model made from inputs and outputs is called, or None if it is named after its class.
    functional_name: str | None

    # --- Particular layers
    # In eager code on a machine with a GPU, `Embedding` makes its table on the CPU.
    eager_embedding_is_on_cpu: bool
    # `Embedding(weights=...)` makes its table in the constructor.
    embedding_weights_build_at_once: bool
    # `Embedding` reads the whole table and gathers from that, in place of `embedding_lookup`.
    embedding_reads_whole_table: bool
    # `Embedding` supplies an input shape, so a `Sequential` that starts with one builds as it grows.
    embedding_has_input_shape: bool
    # Feature columns make lookup tables in `init_scope`, and `DenseFeatures` keeps them between calls.
    keeps_lookup_tables: bool

    # --- Optimizers and metrics
    # The module in which `compile` finds an optimizer by name when eager execution is off.
    optimizers_in_graphs: str
    # On a machine with a GPU an optimizer compiles each variable's update, unless its `jit_compile` is off.
    optimizers_compile_updates: bool
    # Slots follow the strategy in force when the optimizer was made, not when it is built.
    slots_follow_own_strategy: bool
    # `apply_gradients` builds the optimizer in `init_scope`.
    builds_optimizer_in_init_scope: bool
    # `update_step` is passed the learning rate.
    update_step_takes_rate: bool
    # A schedule's latest rate is kept in a variable, which the optimizer's constructor makes.
    keeps_scheduled_rate: bool
    # A plain function given as the learning rate is called at each update, and not just once.
    calls_rate_function: bool
    # `Metric.update_state` returns its last assignment.
    update_state_returns_op: bool

    # --- Compiling and training
    # The parameters of `compile`, as far as `jit_compile`.
    compile_parameters: tuple[str, ...]
    # `compile` enters the model's strategy, and refuses weights that were made under another.
    compiles_in_strategy: bool
    # Under a strategy, `fit` and its kin first build the model and the optimizer in its scope.
    builds_in_strategy: bool
    # `jit_compile` defaults to on if there is a GPU, and is dropped if a layer or a setting is against it.
    chooses_xla_itself: bool
    # With one step an execution, XLA compiles the call of `strategy.run` too, except in `predict`.
    xla_surrounds_strategy_run: bool
    # Assigning `Model.jit_compile` discards the step functions that were already made.
    jit_setter_discards_functions: bool
    # `Model.metrics` holds those given to `compile` even before their first update.
    lists_metrics_before_use: bool
    # With eager execution off, `fit` and its kin run in Keras's session.
    trains_in_session: bool
    # `steps_per_epoch=0` and `steps=0` mean all the data, not none of it.
    zero_steps_means_all: bool

    # --- Strategies
    # `compile` refuses a metric that was made under another strategy than the model.
    compile_checks_metrics: bool
    # A mirrored metric's variables are summed on read, so only a replica can add to them.
    metrics_need_replica: bool
    # `fit` and its kin call the callbacks inside the scope of the model's strategy.
    calls_back_in_strategy: bool
    # Under a strategy, a loss object will not average over the batch unless Keras itself calls it.
    losses_refuse_batch_mean: bool
    # `train_step` and its kin go straight to `strategy.run`, so one that is a `tf.function` is not nested.
    passes_step_to_run: bool
    # With `gradient_accumulation_steps`, the update is inside a `cond`.
    accumulates_in_cond: bool
    # An update or a restore makes the slots under the caller's strategy, not the optimizer's own.
    makes_slots_in_callers_scope: bool


KERAS_1_15: Final = Generation(
    models_start_runtime=False,
    package="compat.v1.keras",
    package_forwards=False,
    has_backends=False,
    wraps_variables=False,
    is_tf_module=True,
    add_weight_takes_shape_first=False,
    numbers_names_per_graph=True,
    owners_name_their_weights=False,
    builds_before_calling=False,
    marks_built_after_build=False,
    model_build_runs_call=True,
    input_is_placeholder=True,
    casts_inputs=False,
    functional_name=None,
    eager_embedding_is_on_cpu=True,
    embedding_weights_build_at_once=False,
    embedding_reads_whole_table=False,
    embedding_has_input_shape=True,
    keeps_lookup_tables=False,
    optimizers_in_graphs="optimizers",
    optimizers_compile_updates=False,
    slots_follow_own_strategy=False,
    builds_optimizer_in_init_scope=True,
    update_step_takes_rate=False,
    keeps_scheduled_rate=False,
    calls_rate_function=False,
    update_state_returns_op=True,
    compile_parameters=(
        "optimizer",
        "loss",
        "metrics",
        "loss_weights",
        "sample_weight_mode",
        "weighted_metrics",
    ),
    compiles_in_strategy=True,
    builds_in_strategy=False,
    chooses_xla_itself=False,
    xla_surrounds_strategy_run=False,
    jit_setter_discards_functions=True,
    lists_metrics_before_use=False,
    trains_in_session=True,
    zero_steps_means_all=False,
    compile_checks_metrics=False,
    metrics_need_replica=False,
    calls_back_in_strategy=True,
    losses_refuse_batch_mean=True,
    passes_step_to_run=False,
    accumulates_in_cond=False,
    makes_slots_in_callers_scope=False,
)
# As it has been since 2.11, when its optimizers were rewritten.
KERAS_2: Final = KERAS_1_15._replace(
    models_start_runtime=True,
    package="tf_keras",
    package_forwards=True,
    compile_checks_metrics=True,
    metrics_need_replica=True,
    marks_built_after_build=True,
    input_is_placeholder=False,
    casts_inputs=True,
    eager_embedding_is_on_cpu=False,
    keeps_lookup_tables=True,
    optimizers_in_graphs="optimizers.legacy",
    optimizers_compile_updates=True,
    keeps_scheduled_rate=True,
    compile_parameters=(
        *("optimizer", "loss", "metrics", "loss_weights", "weighted_metrics"),
        *("run_eagerly", "steps_per_execution", "jit_compile"),
    ),
)
# Up to 2.15 `tf.keras` is Keras 2. Each is given by how it differs from the next.
KERAS_2_15: Final = KERAS_2._replace(package="compat.v2.keras")
KERAS_2_10: Final = KERAS_2_15._replace(optimizers_in_graphs="optimizers")
KERAS_2_4: Final = KERAS_2_10._replace(
    eager_embedding_is_on_cpu=True,
    makes_slots_in_callers_scope=True,
    compile_parameters=KERAS_2.compile_parameters[:-1],
)
KERAS_3: Final = KERAS_2._replace(
    models_start_runtime=False,
    package="keras",
    has_backends=True,
    wraps_variables=True,
    is_tf_module=False,
    add_weight_takes_shape_first=True,
    numbers_names_per_graph=False,
    owners_name_their_weights=True,
    builds_before_calling=True,
    model_build_runs_call=False,
    functional_name="functional",
    embedding_weights_build_at_once=True,
    embedding_reads_whole_table=True,
    embedding_has_input_shape=False,
    optimizers_in_graphs="optimizers",
    optimizers_compile_updates=False,
    slots_follow_own_strategy=True,
    builds_optimizer_in_init_scope=False,
    update_step_takes_rate=True,
    keeps_scheduled_rate=False,
    calls_rate_function=True,
    update_state_returns_op=False,
    compile_parameters=(
        *("optimizer", "loss", "loss_weights", "metrics", "weighted_metrics"),
        *("run_eagerly", "steps_per_execution", "jit_compile"),
    ),
    compiles_in_strategy=False,
    builds_in_strategy=True,
    chooses_xla_itself=True,
    xla_surrounds_strategy_run=True,
    jit_setter_discards_functions=False,
    lists_metrics_before_use=True,
    trains_in_session=False,
    zero_steps_means_all=True,
    compile_checks_metrics=False,
    metrics_need_replica=False,
    calls_back_in_strategy=False,
    losses_refuse_batch_mean=False,
    passes_step_to_run=True,
    accumulates_in_cond=True,
)

# For each version of TensorFlow, by how the catalog's id of a class begins. The first match counts.
GENERATIONS: Final = {
    "1.15": {"": KERAS_1_15},
    "2.4": {"": KERAS_2_4},
    "2.10": {"": KERAS_2_10},
    "2.15": {"": KERAS_2_15},
    "2.19": {"keras.src.": KERAS_3, "": KERAS_2},
    "2.22": {"keras.src.": KERAS_3, "": KERAS_2},
}


@cache
def generation_of(version: str, target: str) -> Generation:
    """The Keras to which a class or function of the catalog belongs."""
    return next(each for start, each in GENERATIONS[version].items() if target.startswith(start))

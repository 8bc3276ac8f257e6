"""Replica context and strategy scopes, on each side of every edge. The verdicts are the referee's."""

import pytest

from tests.support import check, errors, trace

MIRRORED = "MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())"
ONE_DEVICE = 'OneDeviceStrategy("/gpu:0")'
CONTEXT, SCOPE = ["replica-context"], ["scope-misuse"]
ALL_REDUCE = 'tf.distribute.get_replica_context().all_reduce("SUM", tf.ones([]))'
ON_READ = "synchronization=tf.VariableSynchronization.ON_READ"
MERGE = "tf.distribute.get_replica_context().merge_call(lambda _: None)"


def program(body, strategy=MIRRORED, keras="keras"):
    return f"""import numpy as np, tensorflow as tf, {keras} as keras
s = tf.distribute.{strategy}
x, y = np.ones((4, 2), "float32"), np.ones((4, 1), "float32")
def net(): return keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
{body}"""


def verdict(body, gpus=2, **options):
    return errors(program(body, **options), f"cpu=1,gpu={gpus}")


def nested(statement):
    return f"@tf.function\ndef inner(): {statement}\ntf.function(lambda: s.run(lambda: inner()))()"


@pytest.mark.parametrize(
    ("strategy", "gpus", "expected"),
    [
        *((MIRRORED, 2, CONTEXT), (MIRRORED, 1, CONTEXT), ("MirroredStrategy()", 0, CONTEXT)),
        *(
            ("MultiWorkerMirroredStrategy()", 1, CONTEXT),
            ("experimental.CentralStorageStrategy()", 2, CONTEXT),
        ),
        (ONE_DEVICE, 2, []),
    ],
)
def test_a_replica_cannot_synchronise_in_a_nested_function(strategy, gpus, expected):
    assert verdict(nested(ALL_REDUCE), gpus, strategy=strategy) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"@tf.function\ndef f(): {MERGE}\ntf.function(lambda: s.run(f))()", []),
        (f"class A:\n  @tf.function\n  def f(self): {MERGE}\ns.run(A().f)", []),
        (f"@tf.function(jit_compile=True)\ndef f(): {MERGE}\ntf.function(lambda: s.run(f))()", CONTEXT),
        (f"def f(): tf.cond(tf.ones([]) > 0, lambda: {MERGE}, lambda: None)\ns.run(f)", []),
        (
            f"@tf.function\ndef f(): tf.cond(tf.ones([]) > 0, lambda: {MERGE}, lambda: None)\ns.run(f)",
            CONTEXT,
        ),
        (f"@tf.function\ndef f():\n  if tf.random.uniform([]) > 0: {MERGE}\ns.run(f)", CONTEXT),
        (f"@tf.function\ndef f():\n  for _ in tf.range(2): {MERGE}\ns.run(f)", CONTEXT),
        (f"@tf.function\ndef f(i):\n  while i < 2: {MERGE}; i += 1\ns.run(f, (tf.zeros([]),))", CONTEXT),
        (f"@tf.function\ndef f(i):\n  while i < 2: {MERGE}; i += 1\ns.run(f, (0,))", []),
        (f"@tf.function\ndef f(i):\n  while i < 2: s.run(lambda: {MERGE}); i += 1\nf(tf.zeros([]))", []),
        (f"@tf.function\ndef f():\n  for _ in range(2): {MERGE}\ns.run(f)", []),
        (f"@tf.function\ndef f():\n  for _ in tf.range(2): s.run(lambda: {MERGE})\nf()", []),
        (f"@tf.function\ndef f():\n  with tf.init_scope(): {MERGE}\ns.run(f)", []),
        ("s.run(lambda: s.run(lambda: 1.0))", CONTEXT),
        ('s.run(lambda: s.reduce("SUM", tf.ones([]), axis=None))', CONTEXT),
        ("s.run(lambda: s.gather(tf.ones([1]), axis=0))", CONTEXT),
        ('with s.scope(): s.reduce("SUM", s.run(lambda: tf.ones([])), axis=None)', []),
        ("default = tf.distribute.get_strategy()\nwith s.scope(): default.run(lambda: 1.0)", SCOPE),
        ("with s.scope(): tf.distribute.get_strategy().run(lambda: 1.0)", []),
    ],
)
def test_contexts(body, expected):
    assert verdict(body, gpus=1) == expected


@pytest.mark.parametrize("aggregation", ["NONE", "SUM", "MEAN", "ONLY_FIRST_REPLICA"])
def test_only_an_aggregated_assignment_synchronises(aggregation):
    made = f"with s.scope(): v = tf.Variable(1.0, aggregation=tf.VariableAggregation.{aggregation})\n"
    assert verdict(made + nested("v.assign_add(1.0)")) == ([] if aggregation == "NONE" else CONTEXT)
    assert verdict(made + "s.run(lambda: v.assign_add(1.0))") == []


@pytest.mark.parametrize(
    ("options", "expected"), [("", CONTEXT), (", aggregation=tf.VariableAggregation.MEAN", [])]
)
def test_tensorflow_1_needs_an_aggregation(options, expected):
    text = f"""import tensorflow as tf
s = tf.distribute.{MIRRORED}
with s.scope():
    v = tf.get_variable("v", []{options})
    s.experimental_run_v2(lambda: tf.identity(v.assign(1.0)))"""
    assert errors(text, "cpu=1,gpu=2", "1.15") == expected


def test_reductions_are_ops_with_edges_across_devices():
    body = 'tf.function(lambda: s.reduce("SUM", s.run(lambda: tf.random.normal([])), axis=None))()'
    (run,) = (each for each in trace(program(body), "cpu=1,gpu=2").executions if each.kind == "function")
    devices = run.placement.devices
    (total,) = (node for node in run.nodes if node.op == "AddN")
    assert [devices[each].short for each in (total, *(given.node for given in total.inputs))] == [
        *("CPU:0", "GPU:0", "GPU:1")
    ]


@pytest.mark.parametrize(("gpus", "expected"), [(2, []), (1, [("soft-placement-move", 2)])])
def test_an_absent_gpu_folds_onto_another(gpus, expected):
    text = program("with s.scope(): v = tf.Variable(1.0)", 'MirroredStrategy(["GPU:0", "GPU:1"])')
    assert [(each.rule, each.span.line) for each in check(text, f"cpu=1,gpu={gpus}").findings] == expected


APPLY = "o.apply_gradients([(tf.ones([]), v)])"
FIT = "m.fit(x, y, verbose=0)"
LOSS = "keras.losses.MeanSquaredError"
DECORATED = f"""class A(keras.Sequential):
  @tf.function
  def train_step(self, data): return super().train_step(data)
with s.scope(): m = A([keras.Input((2,)), keras.layers.Dense(1)]); m.compile("sgd", "mse")
{FIT}"""


@pytest.mark.parametrize(
    ("body", "in_keras_2", "in_keras_3"),
    [
        (f"with s.scope(): v = tf.Variable(1.0); o = keras.optimizers.SGD(); {APPLY}", CONTEXT, CONTEXT),
        (
            "with s.scope(): v = tf.Variable(1.0); o = keras.optimizers.SGD()\n" + nested(APPLY),
            CONTEXT,
            CONTEXT,
        ),
        (
            f"v = tf.Variable(1.0)\nwith s.scope(): o = keras.optimizers.SGD()\ns.run(lambda: {APPLY})",
            SCOPE,
            SCOPE,
        ),
        ("with s.scope(): e = keras.metrics.Mean()\ne.update_state(1.0)", CONTEXT, []),
        ("with s.scope(): e = keras.metrics.Mean()\n" + nested("e.update_state(1.0)"), [], []),
        (f"s.run(lambda: {LOSS}()(y, y))", CONTEXT, []),
        (f's.run(lambda: {LOSS}(reduction="sum")(y, y))', [], []),
        (f'with s.scope(): m = net(); m.compile("sgd", {LOSS}())\n{FIT}', [], []),
        (DECORATED, CONTEXT, []),
        (f'o = keras.optimizers.SGD()\nwith s.scope(): m = net(); m.compile(o, "mse")\n{FIT}', SCOPE, []),
        (f'o = keras.optimizers.Adam()\nwith s.scope(): m = net(); m.compile(o, "mse")\n{FIT}', SCOPE, SCOPE),
        (f'm = net()\nwith s.scope(): m.compile("adam", "mse")\n{FIT}', SCOPE, SCOPE),
        (
            f'e = keras.metrics.MeanAbsoluteError()\nwith s.scope(): m = net(); m.compile("sgd", "mse", metrics=[e])\n{FIT}',  # noqa: E501
            SCOPE,
            [],
        ),
    ],
)
def test_keras(body, in_keras_2, in_keras_3):
    assert (verdict(body, keras="tf_keras"), verdict(body)) == (in_keras_2, in_keras_3)


@pytest.mark.parametrize(("strategy", "expected"), [(MIRRORED, CONTEXT), (ONE_DEVICE, [])])
def test_keras_3_accumulates_in_a_condition(strategy, expected):
    compiled = 'm.compile(keras.optimizers.SGD(gradient_accumulation_steps=2), "mse")'
    assert verdict(f"with s.scope(): m = net(); {compiled}\n{FIT}", strategy=strategy) == expected


@pytest.mark.parametrize("keras", ["keras", "tf_keras"])
@pytest.mark.parametrize(
    ("outside", "inside", "named"),
    [
        ("o = keras.optimizers.Adam()", "m = net()", "the optimizer `o`"),
        ("m = net()", "o = keras.optimizers.Adam()", "the model"),
        ('m = keras.models.load_model("m.keras")', "o = keras.optimizers.Adam()", "the model `m`"),
    ],
)
def test_the_statement_to_move_is_named_and_moving_it_helps(keras, outside, inside, named):
    rest = f'with s.scope(): {inside}; m.compile(o, "mse")\n{FIT}'
    text = program(f"{outside}\n{rest}", keras=keras)
    (finding,) = check(text, "cpu=1,gpu=2").findings
    assert finding.message.startswith(f"{named} is made outside") and "main.py:5" in finding.help
    assert verdict(f"with s.scope(): {outside}\n{rest}", keras=keras) == []


@pytest.mark.parametrize(("aggregation", "expected"), [("mean", CONTEXT), ("none", [])])
def test_a_keras_variable_passes_its_aggregation_on(aggregation, expected):
    made = f'with s.scope(): v = keras.Variable(1.0, aggregation="{aggregation}")\n'
    assert verdict(made + nested("v.assign_add(1.0)")) == expected


@pytest.mark.parametrize(
    ("keras", "owner", "options", "expected"),
    [
        ("keras", "layers.Layer", 'aggregation="mean"', CONTEXT),
        ("keras", "layers.Layer", 'aggregation="none"', []),
        ("keras", "metrics.Mean", "", []),
        ("tf_keras", "layers.Layer", "aggregation=tf.VariableAggregation.ONLY_FIRST_REPLICA", CONTEXT),
        ("tf_keras", "layers.Layer", "", []),
        ("tf_keras", "layers.Layer", f"aggregation=tf.VariableAggregation.SUM, {ON_READ}", []),
        ("tf_keras", "metrics.Mean", "", []),
    ],
)
def test_add_weight_passes_its_aggregation_on(keras, owner, options, expected):
    made = f'with s.scope(): v = keras.{owner}().add_weight(name="v", shape=(), {options})\n'
    assert verdict(made + nested("v.assign_add(1.0)"), keras=keras) == expected


@pytest.mark.parametrize(("keras", "expected"), [("tf_keras", CONTEXT), ("keras", [])])
def test_a_keras_2_metric_sums_its_own_weights_on_read(keras, expected):
    made = 'with s.scope(): v = keras.metrics.Mean().add_weight(name="v", shape=())\n'
    assert verdict(made + "v.assign_add(1.0)", keras=keras) == expected


def test_keras_3_accumulates_in_slots():
    optimizer = "o = keras.optimizers.SGD(gradient_accumulation_steps=2)"
    body = f'{optimizer}\nwith s.scope(): m = net(); m.compile(o, "mse"); m.fit(x, y)'
    assert verdict(body, strategy=ONE_DEVICE) == SCOPE

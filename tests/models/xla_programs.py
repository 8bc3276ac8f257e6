"""Programs on each side of the edges of what XLA compiles. The live tests run them all on the referee."""

from textwrap import dedent, indent

_HEAD = """import os
{setup}
import tempfile
import numpy as np
import tensorflow as tf

x = tf.ones([1, 4, 4, 1])
"""
_BICUBIC = 'def bicubic(a):\n    return tf.image.resize(a, (4, 4), method="bicubic")\n'
_NEAREST = 'def nearest(a):\n    return tf.image.resize(a, (4, 4), method="nearest")\n'
_LACKING = "def lacking(a):\n    return tf.math.segment_sum(a, [0])\n"
_WRITER = "writer = tf.summary.create_file_writer(tempfile.mkdtemp())\n"
_WRITE = 'tf.summary.write("total", tf.reduce_sum(x), step=1)'
_TABLE = """keys = tf.constant([1], tf.int64)
table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, keys), -1)
"""
_LOOKUP = "return table.lookup(tf.cast(x, tf.int64))"
_TAPE = "with tf.GradientTape() as tape:\n    tape.watch(x)\n    loss = {}\n{}tape.gradient(loss, x)"
_LAYERS = """
class Printing(keras.layers.Layer):
    def call(self, values):
        tf.print(values)
        return values

class Lacking(keras.layers.Layer):
    def call(self, values):
        return tf.image.resize(tf.reshape(values, [4, 4, 1]), (4, 4), method="bicubic")[:, :, 0]

def printing(wanted, got):
    tf.print(got)
    return tf.reduce_mean(tf.square(wanted - got))

def in_numpy(wanted, got):
    return tf.reshape(tf.numpy_function(np.mean, [got], tf.float32, stateful=False), [])

def model_with(*layers, kind=keras.Sequential):
    return kind([keras.Input((4,)), *layers, keras.layers.Dense(4)])

data = np.ones((4, 4), "float32")
batches = tf.data.Dataset.from_tensor_slices((data, data)).batch(4)
"""
_ONES = "tf.ones([1, 4, 4, 1])"
_PRINTS = "(tf.print(x), x)[1]"
_FIT = "model.fit(data, data, verbose=0)"
_PREDICT = "model.predict(data, verbose=0)"


def program(text, gpus=1, setup=""):
    return f"# devices: cpu=1,gpu={gpus}\n{_HEAD.format(setup=setup)}{dedent(text)}\n"


def compiled(body, before="", call="step(x)", gpus=1):
    step = f"@tf.function(jit_compile=True)\ndef step(x, label=None):\n{indent(body, '    ')}\n"
    return program(f"{_BICUBIC}{_NEAREST}{_LACKING}{before}{step}{call}", gpus)


def keras(layers="", options='loss="mse"', run=_FIT, *, before="", gpus=1, setup="", package="keras"):
    model = f'model = model_with({layers})\nmodel.compile("sgd", {options})\n'
    return program(f"import {package} as keras\n{_LAYERS}{before}{model}{run}", gpus, setup)


def _own_step(stage, statement):
    return f"""
class Own(keras.Sequential):
    def {stage}_step(self, batch):
        {statement}
        return super().{stage}_step(batch)
"""


def _in_outer(expression):
    return f"tf.function(lambda x: {expression})(x)"


_LATE_LSTM = """
class Late(keras.Model):
    def build(self, shape):
        self.lstm = keras.layers.LSTM(4)

    def call(self, values):
        return self.lstm(values[:, :, None])
"""
_FUNCTIONAL = """
given = keras.Input((4, 4, 1))
keras.Model(given, keras.layers.Dense(1)(keras.ops.image.{})).predict(x, verbose=0)
"""
_HOLDER = """
class Holder(Printing):
    def __init__(self):
        super().__init__()
        self.lstm = keras.layers.LSTM(4)
"""
_LATE = 'model = Late()\nmodel.compile("sgd", "mse")\n'
_OWN_OPTIMIZER = """
class Noisy(keras.optimizers.SGD):
    def update_step(self, gradient, variable):
        tf.print(gradient)

weight = tf.Variable([1.0])
Noisy({}).apply_gradients([(tf.ones([1]), weight)])
"""
_MIRRORED = """
with tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice()).scope():
    model = model_with(Printing())
    model.compile("sgd", "mse")
"""
_XLA_DEVICES = 'os.environ["TF_XLA_FLAGS"] = "--tf_xla_enable_xla_devices"'
_ON_XLA_CPU = """
with tf.Graph().as_default():
    given = tf.compat.v1.placeholder(tf.float32)
    with tf.device("/device:XLA_CPU:0"):
        {}
    tf.compat.v1.Session(config=tf.compat.v1.ConfigProto(allow_soft_placement={})).run(tf.no_op())
"""
_POOL = 'tf.nn.max_pool({}, 2, 2, "SAME", data_format="NCHW")'
_NO_ONEDNN = 'os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"'

UNSUPPORTED = {
    "print": compiled("tf.print(x)"),
    "print_on_a_cpu": compiled("tf.print(x)", gpus=0),
    "used": compiled("return lacking(x)"),
    "bicubic": compiled("return bicubic(x)"),
    "antialiased": compiled("return tf.image.resize(x, (2, 2), antialias=True)"),
    "captured": compiled("return lacking(outside)", "outside = x * 2\n"),
    "constant_of_unknown_shape": compiled("return x + lacking(tf.ones([1, 1]))"),
    "constant_beside_a_constant_branch": compiled(
        f"return x + bicubic({_ONES}) + tf.cond(tf.constant(True), lambda: {_ONES}, lambda: {_ONES})"
    ),
    "constant_into_a_constant_loop": compiled(
        f"return tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, y * 2), (0, bicubic({_ONES})))[1]"
    ),
    "unused_branch_that_reads": compiled(
        "tf.cond(tf.reduce_sum(x) > 0, lambda: x * weight, lambda: lacking(x))", "weight = tf.Variable(x)\n"
    ),
    "random": compiled("return lacking(tf.random.normal([1, 2]))"),
    "assigned": compiled("weight.assign(lacking(x))", "weight = tf.Variable(x)\n"),
    "unused_py_function": compiled("tf.py_function(abs, [x], tf.float32)"),
    "unused_numpy_function": compiled("tf.numpy_function(abs, [x], tf.float32)"),
    "string_op": compiled("return tf.strings.length(tf.strings.as_string(x))"),
    "string_in_assert": compiled("tf.Assert(tf.reduce_sum(x) > 0, [tf.strings.as_string(x)])"),
    "unused_string_argument": compiled("return x", call='step(x, tf.constant("a"))'),
    "string_result": compiled('return tf.constant("a")'),
    "untaken_branch": compiled("if tf.reduce_sum(x) < 0:\n    tf.print(x)"),
    "constant_branch": compiled("return tf.cond(tf.constant(True), lambda: x, lambda: lacking(x))"),
    "loop": compiled("for _ in tf.range(2):\n    tf.print(x)"),
    "nested_and_not_compiled": compiled("return tf.function(lacking, jit_compile=False)(x)"),
    "cpu_scope": compiled('with tf.device("/cpu:0"):\n    return lacking(x)'),
    "called_by_a_function": compiled("return lacking(x)", call=_in_outer("step(x)")),
    "summary_on_a_cpu": compiled(f"with writer.as_default():\n    {_WRITE}", _WRITER, gpus=0),
    "table_on_a_cpu": compiled(_LOOKUP, _TABLE, gpus=0),
    "check_numerics": compiled("return x * 2", "tf.debugging.enable_check_numerics()\n"),
    "gradient": compiled(_TAPE.format("tf.square(nearest(x))", "return ")),
    "only_asserted_on": compiled("tf.debugging.assert_greater(bicubic(x), -9.0)\nreturn x"),
    "nested_gradient": compiled(_TAPE.format("tf.function(lambda a: tf.square(nearest(a)))(x)", "return ")),
    "gradient_from_outside": compiled("return nearest(x)", call=_TAPE.format("step(x)", "")),
    "keras_fit": keras("Printing()"),
    "keras_evaluate": keras("Printing()", run="model.evaluate(data, data, verbose=0)"),
    "keras_predict": keras("Lacking()", run=_PREDICT),
    "keras_resize": keras(run=_FUNCTIONAL.format('resize(given, (2, 2), interpolation="bicubic")')),
    "keras_affine": keras(run=_FUNCTIONAL.format("affine_transform(given, np.ones(8, 'float32'))")),
    "keras_dataset": keras("Lacking()", run="model.fit(batches, verbose=0)"),
    "keras_generator": keras("Lacking()", run="model.fit(((data, data) for _ in range(3)), verbose=0)"),
    "keras_loss": keras(options="printing"),
    "keras_metric": keras(options='"mse", metrics=[in_numpy]'),
    "keras_train_step": keras("kind=Own", before=_own_step("train", "tf.print(batch[0])")),
    "keras_loss_called_by_a_step": keras(
        "kind=Own",
        "printing",
        before=_own_step("train", 'return {"loss": self.loss(batch[1], self(batch[0]))}'),
    ),
    "keras_asked_on_a_cpu": keras("Printing()", '"mse", jit_compile=True', gpus=0),
    "keras_late_lstm": keras(run=_LATE + _PREDICT, before=_LATE_LSTM),
    "keras_2_asked": keras("Printing()", '"mse", jit_compile=True', package="tf_keras"),
    "keras_2_optimizer": program(f"import tf_keras as keras\n{_OWN_OPTIMIZER.format('')}"),
}
ELSEWHERE = {
    "summary": compiled(f"with writer.as_default():\n    {_WRITE}", _WRITER),
    "writer_flushed": compiled("with writer.as_default():\n    pass", _WRITER),
    "default_writer": compiled(_WRITE, f"{_WRITER}writer.set_as_default()\n"),
    "table": compiled(_LOOKUP, _TABLE),
}
NO_KERNEL = {
    "string_on_xla_cpu": program(_ON_XLA_CPU.format("tf.as_string(given)", False), setup=_XLA_DEVICES),
    "channels_first": program(_POOL.format("x"), 0, _NO_ONEDNN),
    "channels_first_in_a_function": program(_in_outer(_POOL.format("x")), 0, _NO_ONEDNN),
    "channels_first_float64": program(_POOL.format("tf.cast(x, tf.float64)"), 0),
}
WORKING = {
    "only_traced": compiled("tf.print(x)", call="step.get_concrete_function(x)"),
    "run_eagerly": compiled("tf.print(x)", "tf.config.run_functions_eagerly(True)\n"),
    "unused": compiled("lacking(x)\nreturn x"),
    "unused_result": compiled("return tf.function(lambda a: (a, lacking(a)))(x)[0]"),
    "unused_branch": compiled("tf.cond(tf.reduce_sum(x) > 0, lambda: x, lambda: lacking(x))\nreturn x"),
    "unused_call": compiled("return lacking(x)", call=_in_outer("(step(x), x)[1]")),
    "unused_stateless_callback": compiled("tf.numpy_function(abs, [x], tf.float32, stateful=False)"),
    "constant": compiled("return x + bicubic(tf.ones([1, 4, 4, 1]))"),
    "constant_into_a_branch": compiled(
        f"big = bicubic({_ONES})\nreturn tf.cond(tf.reduce_sum(x) > 0, lambda: {_ONES}, lambda: big)"
    ),
    "constant_from_a_shape": compiled("return x + bicubic(tf.ones_like(x))"),
    "constant_in_a_nested_function": compiled("return x + tf.function(lacking)(tf.ones([1, 1]))"),
    "only_its_shape": compiled("return tf.shape(bicubic(x))"),
    "bilinear": compiled(_TAPE.format("tf.square(tf.image.resize(x, (8, 8)))", "return ")),
    "only_forwards": compiled("return nearest(x)"),
    "gradient_of_an_ignored_argument": compiled(
        _TAPE.format("tf.function(lambda a, b: b * 2)(tf.square(nearest(x)), x)", "return ")
    ),
    "constant_gradient": compiled(_TAPE.format("tf.reduce_sum(nearest(x))", "return ")),
    "asserts": compiled('tf.debugging.assert_equal(x, x, message="same")\ntf.debugging.assert_positive(x)'),
    "python_print": compiled("print(x)"),
    "python_string": compiled("return x", call='step(x, "a")'),
    "python_branch": compiled("if label:\n    tf.print(x)"),
    "init_scope": compiled('with tf.init_scope():\n    tf.print("tracing")'),
    "summary_with_no_writer": compiled(_WRITE, _WRITER),
    "summary_not_recorded": compiled(
        f"with tf.summary.record_if(False):\n    {_WRITE}", f"{_WRITER}writer.set_as_default()\n"
    ),
    "set_jit": program(f"tf.config.optimizer.set_jit(True)\n{_in_outer(_PRINTS)}"),
    "auto_jit_flag": program(_in_outer(_PRINTS), setup='os.environ["TF_XLA_FLAGS"] = "--tf_xla_auto_jit=2"'),
    "caught": compiled("tf.print(x)", call="try:\n    step(x)\nexcept tf.errors.OpError:\n    pass\nx * 2"),
    "keras_with_no_gpu": keras("Printing()", gpus=0),
    "keras_resize": keras(run=_FUNCTIONAL.format("resize(given, (2, 2))")),
    "keras_switched_off": keras("Printing()", '"mse", jit_compile=False'),
    "keras_run_eagerly": keras("Printing()", '"mse", run_eagerly=True'),
    "keras_called": keras("Printing()", run="model(data)"),
    "keras_other_step": keras("kind=Own", before=_own_step("test", "tf.print(batch[0])")),
    "keras_loss_in_predict": keras(options="printing", run=_PREDICT),
    "keras_mirrored": keras(run=_MIRRORED + _FIT, gpus=2),
    "keras_determinism": keras(
        "Printing()", before="tf.config.experimental.enable_op_determinism()\n", run=_PREDICT
    ),
    "keras_determinism_variable": keras(
        "Printing()", run=_PREDICT, setup='os.environ["TF_DETERMINISTIC_OPS"] = "1"'
    ),
    # The referee's GPUs cannot run cuDNN, so the LSTM is only held.
    "keras_lstm": keras("Holder()", before=_HOLDER),
    "keras_lookup": keras(
        "Printing(), keras.layers.IntegerLookup(vocabulary=[1])",
        run="model.predict(data.astype('int64'), verbose=0)",
    ),
    "keras_rotation": keras(
        "Printing(), keras.layers.Reshape((2, 2, 1)), "
        "keras.layers.RandomRotation(0.1), keras.layers.Flatten()",
        '"mse", jit_compile=True',
    ),
    "keras_2": keras("Printing()", package="tf_keras"),
    "keras_2_optimizer": program(f"import tf_keras as keras\n{_OWN_OPTIMIZER.format('jit_compile=False')}"),
    "number_on_xla_cpu": program(_ON_XLA_CPU.format("given * given", False), setup=_XLA_DEVICES),
    "string_moved_off_xla_cpu": program(_ON_XLA_CPU.format("tf.as_string(given)", True), setup=_XLA_DEVICES),
    "channels_first_unused": program(_in_outer(f"({_POOL.format('x')}, x)[1]"), 0, _NO_ONEDNN),
}
BY_RULE = {"xla-unsupported-op": UNSUPPORTED, "xla-resource-conflict": ELSEWHERE, "no-kernel": NO_KERNEL}

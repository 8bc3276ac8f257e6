"""The models of Keras and slim cope with any argument, or decline it. None of them is at fault.

In a line, each `<usual value>` is replaced in turn by an unknown, and by some other odd value.
"""

# ruff: noqa: E501
import random
import re

import pytest

import support
from placelint.analysis.jobs import AnalysisJob
from placelint.analysis.runs import Entry, run
from placelint.graph.hardware import parse_hardware
from placelint.interpreter.state.plan import Plan
from placelint.tensorflow.runtime.state import Assumptions

SLOT = re.compile(r"<(.*?)>")
START = """
import numpy as np
import other
class Thing: pass
x = tf.ones((2, 2)); v = tf.Variable(1.0); L = keras.layers
def net(): return keras.Sequential([keras.Input((2,)), L.Dense(1)])
def ready(): m = net(); m.compile("sgd", "mse"); return m
"""
KERAS = """
L.Dense(<1>, <"relu">, <True>, kernel_initializer=<"ones">, name=<"d">, dtype=<None>, trainable=<True>)(<x>)
L.Dense(1, kernel_regularizer=<None>).add_weight(<"w">, <(2,)>, initializer=<None>, trainable=<True>)
L.Conv2D(1, 1, name=<None>).build(<(1, 2)>)
L.Dropout(<0.1>)(<x>, training=<True>)
L.BatchNormalization(center=<True>, renorm=<False>)(<x>, <True>)
L.Embedding(2, 2, weights=<None>)(<x>)
L.Lambda(<lambda a: a>, arguments=<None>)(<x>)
L.Activation(<"relu">)(<x>)
L.MaxPooling2D()(<x>); L.add(<[x, x]>); L.PReLU()(<x>)
L.TimeDistributed(<L.Dense(1)>)(<x>)
L.LSTM(2, <"tanh">, return_state=<True>, stateful=<False>, unroll=<False>)(<x>, initial_state=<None>)
L.RNN(<L.GRUCell(2)>, return_state=<True>)(<x>)
L.Bidirectional(<L.GRU(2, return_state=True)>, <"sum">, backward_layer=<None>)(<x>)
i = keras.Input((2,), dtype=<None>, name=<None>, tensor=<None>); keras.Model(<i>, <L.Dense(1)(i)>)(<x>)
i = keras.Input((2,)); m = keras.Model(i, L.Dense(1)(i)); m.get_layer(<None>, <0>); m.layers
m = keras.Sequential(<[]>); m.add(<L.Dense(1, input_shape=(2,))>); m(<x>); m.weights; m.get_layer(<None>, <0>)
m = net(); m.compile(<"sgd">, <"mse">, metrics=<["acc"]>, run_eagerly=<False>, jit_compile=<True>); m.fit(x, x)
ready().fit(<x>, <x>, epochs=<2>, initial_epoch=<0>, callbacks=<[]>, validation_split=<0.1>, validation_freq=<1>)
ready().evaluate(<x>, steps=<1>, callbacks=[<None>]); ready().predict(<x>); ready().train_step(<(x, x)>)
m = ready(); m.optimizer = <m.optimizer>; m.layers[0].trainable = <True>; m.layers[0].kernel = <v>; m.fit(x, x)
m = net(); m.layers[0].supports_jit = <True>; m.train_function = <None>; m.built = <True>; m.fit(x, x)
m = net(); m.add_update(<[]>); m.compute_loss(<x>, <x>, <x>); m.losses; m.updates; m.non_trainable_weights
ready().fit(x, x, epochs=2, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=<None>)])
ready().fit(x, x, callbacks=[keras.callbacks.LearningRateScheduler(<lambda e: 1.0>)])
c = keras.callbacks.CallbackList(<[]>, model=<None>); c.append(<keras.callbacks.EarlyStopping()>); c.on_epoch_end(0)
keras.optimizers.Adam(<0.1>, name=<"a">, amsgrad=<False>).apply_gradients(<[(x, v)]>)
keras.optimizers.SGD(momentum=<0.9>).apply_gradients([(<x>, <v>)])
o = keras.optimizers.SGD(); o.iterations = <v>; o.learning_rate = <0.1>; o.minimize(<lambda: v * v>, <[v]>)
m = keras.metrics.Mean(name=<"m">, dtype=<None>); m(<x>); m.add_weight(<"w">); m.variables
keras.losses.MeanSquaredError()(<x>, <x>); keras.losses.MSE(<x>, <x>); keras.regularizers.l2()(<x>)
keras.activations.get(<"relu">)(<x>); keras.backend.dot(<x>, <x>); keras.backend.cast(<x>, <"int32">)
keras.applications.VGG16(input_tensor=<None>)(<x>)
keras.backend.set_floatx(<"float32">); net()(x); keras.metrics.Mean()(x); keras.backend.set_floatx("float32")
"""
KERAS_3 = """
keras.Variable(<1.0>, dtype=<None>, trainable=<True>, name=<"v">).path
o = keras.optimizers.Adam(); o.build(<[v]>); o.apply(<[x]>, <[v]>); o.add_variable_from_reference(<v>, <"m">)
keras.random.normal((2,), seed=<1>); keras.ops.matmul(<x>, <x>); keras.optimizers.SGD().assign(<v>, <x>)
keras.device(<"cpu:0">); L.MultiHeadAttention(1, 1, use_bias=<True>)(<x>, <x>, return_attention_scores=<True>)
keras.mixed_precision.set_global_policy(<"float32">); net()(x); keras.mixed_precision.set_global_policy(None)
"""
TF_1 = """
keras.backend.set_session(<tf.Session()>); ready().fit(x, x); keras.backend.set_session(None)
o = keras.optimizers.Adam(); o.get_updates(<v * v>, <[v]>); o.get_slot(<v>, <"m">)
tf.layers.dense(<x>, 1, <None>, kernel_initializer=<None>, kernel_regularizer=<None>, name=<None>, reuse=<None>)
tf.layers.batch_normalization(<x>, training=<True>, trainable=<True>); tf.layers.dropout(<x>)
tf.layers.Dense(1, _scope=<None>, dtype=<None>)(x, scope=<None>)
tf.nn.dynamic_rnn(<R.GRUCell(2)>, <x>, <None>, <None>, <tf.float32>, scope=<None>)
tf.nn.static_rnn(<R.LSTMCell(2)>, <[x]>); tf.nn.static_bidirectional_rnn(<R.GRUCell(2)>, R.GRUCell(2), <[x]>)
c = R.MultiRNNCell(<[R.GRUCell(2)]>, <True>); c(<x>, <c.zero_state(2, tf.float32)>); c.output_size; c.state_size
c = R.MultiRNNCell([<R.GRUCell(2)>]); c(x, c.zero_state(2, <tf.float32>)); c.output_size; c.state_size
c = R.DeviceWrapper(<R.GRUCell(2)>, <"/cpu:0">); c(x, c.zero_state(2, tf.float32)); c.output_size
R.LSTMCell(<2>, num_proj=<2>, num_unit_shards=<None>, use_peepholes=<True>, initializer=<None>)(x, <(x, x)>)
C.input_layer(<{"a": x}>, <[C.numeric_column("a")]>, <None>, <True>)
C.linear_model({"a": <x>}, [C.crossed_column(<["a", "b"]>, <2>), <C.numeric_column("a")>], <1>, <None>)
L.DenseFeatures([C.embedding_column(<ids>, <2>, initializer=<None>, trainable=<True>)], name=<"f">)(<{"a": x}>)
C.input_layer({}, [C.bucketized_column(C.numeric_column(<"a">, normalizer_fn=<None>), [1]), C.indicator_column(<ids>)])
slim.conv2d(<x>, <1>, 1, activation_fn=<None>, normalizer_fn=<slim.batch_norm>, normalizer_params=<None>, scope=<None>)
slim.fully_connected(x, 1, weights_initializer=<None>, variables_collections=<None>, outputs_collections=<None>)
slim.batch_norm(<x>, is_training=<True>, updates_collections=<None>, param_initializers=<None>, reuse=<None>)
slim.repeat(<x>, <2>, <slim.fully_connected>, <1>, scope=<None>); slim.stack(x, slim.fully_connected, <[1]>)
slim.dropout(<x>, scope=<None>); slim.layer_norm(<x>); slim.bias_add(<x>); slim.one_hot_encoding(<x>, 2)
with slim.arg_scope(<[slim.model_variable]>, device=<"/cpu:0">): slim.fully_connected(x, 1)
with slim.arg_scope([<slim.conv2d>]): slim.add_arg_scope(<net>)()
slim.variable(<"w">, (), collections=<None>, device=<None>, custom_getter=<None>); slim.local_variable(<1>)
slim.get_variables(<None>, <"w">, <"variables">); slim.get_variables_to_restore(<None>, <None>)
slim.VariableDeviceChooser(<2>, <"ps">, <"CPU">, <0>)(x); slim.apply_regularization(<slim.l2_regularizer(1.0)>, <[v]>)
slim.learning.create_train_op(<v * v>, <tf.train.AdamOptimizer()>, <None>, <None>, <None>, clip_gradient_norm=<1>)
slim.learning.clip_gradient_norms(<[(x, v)]>, <1>); slim.learning.add_gradients_summaries([(<x>, v)])
slim.learning.train(<x>, "logs", graph=<None>, master=<"">, session_config=<None>)
"""
DIALECTS = {
    "Keras 3": ("2.22", "import keras", KERAS + KERAS_3),
    "Keras 2": ("2.22", "import tf_keras as keras", KERAS),
    "1.15": (
        "1.15",
        "keras, slim, R, C = tf.keras, tf.contrib.slim, tf.nn.rnn_cell, tf.feature_column\n"
        "ids = C.categorical_column_with_identity('a', 2)",
        KERAS + TF_1,
    ),
}
ODD = ["None", "x", "[]", "[*other.values()]", "{other.key(): 1}", "Thing()", "-1", "'odd'"]


def variants(line, chooser):
    for chosen in SLOT.finditer(line):
        for odd in ("other.value()", chooser.choice(ODD)):
            yield SLOT.sub(r"\1", line[: chosen.start()] + odd + line[chosen.end() :])


def faults(version, imports, statements):
    body = "".join(f"try:\n    {each}\nexcept Exception:\n    pass\n" for each in statements)
    project = support.Files(f"import tensorflow as tf\n{imports}{START}{body}")
    job = AnalysisJob("main", project.find("main"), version, parse_hardware("cpu=1,gpu=1"), ())
    machine = run(Entry(job, project), Assumptions(version, job.hardware), Plan()).machine
    assert machine.steps_left > 0 and machine.aborted_by is None
    return [f"{fault.site.text[:70]}: {fault.reason}" for fault in machine.faults]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_model_is_at_fault(dialect):
    version, imports, lines = DIALECTS[dialect]
    chooser = random.Random(0)
    found = [
        fault for line in lines.splitlines() for fault in faults(version, imports, variants(line, chooser))
    ]
    assert found == []

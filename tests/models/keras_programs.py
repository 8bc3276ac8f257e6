"""Keras programs on one CPU and one GPU, each with whether TensorFlow 2.22 fails on it.

`tests/live/test_keras.py` checks the verdicts on the referee.
"""

import textwrap

DEVICES = "cpu=1,gpu=1"
# The weights are on the CPU, so the model fails if XLA compiles one of its steps for the GPU.
_MODEL = """
import numpy as np
x, y = np.ones((4, 4), "float32"), np.ones((4, 1), "float32")
with tf.device("/cpu:0"):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])

def fail():
    tf.config.set_soft_device_placement(False)
    with tf.device("/gpu:3"):
        tf.random.normal([2])
"""
_KERAS_3 = "import tensorflow as tf\nimport keras\n"
_KERAS_2 = "import tensorflow as tf\nimport tf_keras as keras\n"
_PREDICT = "model.predict(x, verbose=0)"
_COMPILED = 'model.compile("sgd", "mse")\n'
_SAFE = 'model.compile("sgd", "mse", jit_compile=False)\n'


def program(body, start=_KERAS_3):
    return f"# devices: {DEVICES}\nimport os\n{start}{_MODEL}{textwrap.dedent(body)}\n"


def _setting(name, value):
    return f'os.environ["{name}"] = "{value}"\n'


def _hooked(hook, body, run="model.fit(x, y, verbose=0, callbacks=[Hook()])"):
    method = textwrap.indent(body, " " * 8)
    return program(
        f"{_SAFE}class Hook(keras.callbacks.Callback):\n"
        f"    def {hook}(self, *given, **named):\n{method}\n{run}"
    )


def _fit(options):
    return f"model.fit(x, y, verbose=0, callbacks=[Hook()], {options})"


_ORDER = """
seen = []
class Log(keras.callbacks.Callback):
    def on_train_begin(self, logs=None): seen.append("begin")
    def on_epoch_begin(self, epoch, logs=None): seen.append(epoch)
    def on_test_end(self, logs=None): seen.append("test")
    def on_epoch_end(self, epoch, logs=None): seen.append("epoch")
    def on_train_end(self, logs=None): seen.append("end")
model.fit(x, y, verbose=0, callbacks=[Log()], validation_data=(x, y))
if seen == ["begin", 0, "test", "epoch", "end"]:
    fail()
"""
_STOPS = "self.model.stop_training = True\nif given[0] == 1:\n    fail()"
_OPTIMIZER = (
    "optimizer = keras.optimizers.Adam({})\n{}\nmodel.compile(optimizer, 'mse')\nmodel.fit(x, y, verbose=0)"
)
_SWITCH = """
model.compile(keras.optimizers.Adam(), "mse")
def switch(logs):
    model.optimizer.jit_compile = False
model.fit(x, y, verbose=0, callbacks=[keras.callbacks.LambdaCallback({}=switch)])
"""
_SCHEDULER = """
def schedule(epoch, rate):
    fail()
    return rate
model.fit(x, y, verbose=0, callbacks=[keras.callbacks.LearningRateScheduler(schedule)])
"""
_DETERMINISTIC = _setting("TF_DETERMINISTIC_OPS", "1")
_LEGACY = _setting("TF_USE_LEGACY_KERAS", "1")
_TENSORFLOW = "import tensorflow as tf\n"

FAILING = {
    "callback_epoch_end": _hooked("on_epoch_end", "fail()"),
    "callback_old_batch_name": _hooked("on_batch_end", "fail()"),
    "callback_set_model": _hooked("set_model", "fail()"),
    "callback_second_epoch": _hooked("on_epoch_begin", "if given[0] == 1:\n    fail()", _fit("epochs=2")),
    "callback_validation": _hooked("on_test_batch_begin", "fail()", _fit("validation_data=(x, y)")),
    "callback_evaluate": _hooked(
        "on_test_end", "fail()", "model.evaluate(x, y, None, 0, callbacks=[Hook()])"
    ),
    "callback_predict": _hooked("on_predict_begin", "fail()", "model.predict(x, None, 0, None, [Hook()])"),
    "callback_zero_epochs": _hooked("on_train_end", "fail()", _fit("epochs=0")),
    "callback_order": program(_SAFE + _ORDER),
    "callback_scheduler": program(_SAFE + _SCHEDULER),
    "callback_switches_late": program(_SWITCH.format("on_train_end"), _KERAS_2),
    "callback_stops_after_a_step": _hooked(
        "on_train_begin", "self.model.stop_training = True", _COMPILED + _fit("epochs=2")
    ),
    "one_epoch_left": program(_COMPILED + "model.fit(x, y, None, 3, 0, initial_epoch=2)"),
    "unknown_epochs": program(_COMPILED + "model.fit(x, y, epochs=int(x.sum()) // 16, verbose=0)"),
    "zero_steps": program(_COMPILED + "model.fit(x, y, steps_per_epoch=0, verbose=0)"),
    "determinism_off": program(_PREDICT, _setting("TF_DETERMINISTIC_OPS", "0") + _KERAS_3),
    "determinism_after_compile": program(_COMPILED + _DETERMINISTIC + _COMPILED + _PREDICT),
    "determinism_after_a_draw": program("tf.random.normal([2])\n" + _DETERMINISTIC + _PREDICT),
    "determinism_disabled": program(
        "from tensorflow.python.framework import config\nconfig.disable_op_determinism()\n" + _PREDICT,
        _DETERMINISTIC + _KERAS_3,
    ),
    "optimizer_compiles": program(_OPTIMIZER.format("", ""), _KERAS_2),
    "optimizer_switched_on": program(
        _OPTIMIZER.format("jit_compile=False", "optimizer.jit_compile = True"), _KERAS_2
    ),
    "model_switched_on": program(_SAFE + "model.jit_compile = True\n" + _PREDICT),
    "model_switched_on_after_a_step_2": program(
        f"{_PREDICT}\nmodel.jit_compile = True\n{_PREDICT}", _KERAS_2
    ),
    "function_made_again": program(
        f"{_SAFE}{_PREDICT}\nmodel.jit_compile = True\nmodel.make_predict_function(force=True)\n{_PREDICT}"
    ),
    "backend_empty": program(_PREDICT, _setting("KERAS_BACKEND", "") + _KERAS_3),
    "backend_late": program(_PREDICT, _KERAS_3 + _setting("KERAS_BACKEND", "jax")),
    "backend_after_tensorflow": program(
        _PREDICT, _TENSORFLOW + _setting("KERAS_BACKEND", "jax") + "import keras\n"
    ),
    "legacy_late_for_imports": program(
        _PREDICT, _TENSORFLOW + _LEGACY + "import tensorflow.keras as keras\n"
    ),
    "legacy_after_first_use": program(
        _PREDICT, _TENSORFLOW + "tf.keras.layers\n" + _LEGACY + "keras = tf.keras\n"
    ),
}
WORKING = {
    "callback_not_reached": _hooked("on_test_end", "fail()"),
    "callback_too_few_epochs": _hooked("on_epoch_begin", "if given[0] == 1:\n    fail()"),
    "callback_stops": _hooked("on_epoch_end", _STOPS, _fit("epochs=2")),
    "callback_no_epochs": _hooked("on_epoch_begin", "fail()", _fit("epochs=0")),
    "callback_no_validation_yet": _hooked(
        "on_test_begin", "fail()", _fit("validation_data=(x, y), validation_freq=2")
    ),
    "callback_switches_early": program(_SWITCH.format("on_train_begin"), _KERAS_2),
    "zero_epochs": program(_COMPILED + "model.fit(x, y, epochs=0, verbose=0)"),
    "no_epoch_left": program(_COMPILED + "model.fit(x, y, None, 3, 0, initial_epoch=3)"),
    "determinism_early": program(_PREDICT, _DETERMINISTIC + _KERAS_3),
    "determinism_after_import": program(_PREDICT, _KERAS_3 + _setting("TF_DETERMINISTIC_OPS", "True")),
    "determinism_after_build": program(_DETERMINISTIC + _PREDICT),
    "optimizer_switched_off": program(_OPTIMIZER.format("", "optimizer.jit_compile = False"), _KERAS_2),
    "optimizer_switch_ignored_3": program(
        "optimizer = keras.optimizers.Adam()\noptimizer.jit_compile = True\n"
        "model.compile(optimizer, 'mse', jit_compile=False)\nmodel.fit(x, y, verbose=0)"
    ),
    "model_switched_off": program(_COMPILED + "model.jit_compile = False\n" + _PREDICT),
    "model_run_eagerly": program(_COMPILED + "model.run_eagerly = True\n" + _PREDICT),
    "model_switched_on_after_a_step_3": program(f"{_SAFE}{_PREDICT}\nmodel.jit_compile = True\n{_PREDICT}"),
    "legacy_late_for_attribute": program(_PREDICT, _TENSORFLOW + _LEGACY + "keras = tf.keras\n"),
}

# devices: cpu=1,gpu=1
import tensorflow as tf


def debug(x):
    if tf.executing_eagerly():
        tf.print(x)
    if hasattr(x, "numpy"):
        tf.print(tf.strings.as_string(x))
    if not tf.is_symbolic_tensor(x):
        tf.print("concrete")
    return x


debug(tf.ones([1]))
tf.function(lambda x: debug(x) * 2, jit_compile=True)(tf.ones([1]))

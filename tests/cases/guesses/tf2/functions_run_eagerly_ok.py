# devices: cpu=1,gpu=1
import tensorflow as tf

tf.config.run_functions_eagerly(True)
steps = tf.Variable(0)


@tf.function(jit_compile=True)
def step():
    steps.assign_add(1)


step()

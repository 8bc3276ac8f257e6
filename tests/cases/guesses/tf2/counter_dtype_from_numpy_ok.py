# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

steps = tf.Variable(np.array([1, 2]).sum())


@tf.function(jit_compile=True)
def step():
    steps.assign_add(1)


step()

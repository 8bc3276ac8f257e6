# devices: cpu=1,gpu=2
import contextlib

import keras
import numpy as np
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())
with contextlib.ExitStack() as stack:
    if strategy.num_replicas_in_sync > 1:
        stack.enter_context(strategy.scope())
    teacher = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
    student = keras.models.clone_model(teacher, clone_function=lambda layer: layer)
    student.compile(optimizer="adam", loss="mse")
    student.fit(np.ones((4, 2)), np.ones((4, 1)), verbose=0)

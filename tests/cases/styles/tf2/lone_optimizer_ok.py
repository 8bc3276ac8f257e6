# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())
optimizers = getattr(tf.keras.optimizers, "legacy", tf.keras.optimizers)
with strategy.scope():
    optimizer = optimizers.SGD()
with strategy.scope():
    model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
    model.compile(optimizer, "mse")
model.fit(np.ones((4, 2)), np.ones((4, 1)), verbose=0)

# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy()
initial = tf.Variable([1.0, 2.0])
with strategy.scope():
    w = tf.Variable(initial.read_value())
    optimizer = tf.keras.optimizers.Adam()
    optimizer.build([w])

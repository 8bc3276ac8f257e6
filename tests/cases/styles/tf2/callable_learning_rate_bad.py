# devices: cpu=1,gpu=1
import keras
import tensorflow as tf

with tf.device("/cpu:0"):
    rate = tf.Variable(0.1)
model = keras.Sequential([keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(learning_rate=lambda: rate * 0.5), "mse")
model.fit(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)

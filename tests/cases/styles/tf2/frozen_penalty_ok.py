# devices: cpu=1,gpu=1
import keras
import tensorflow as tf


def noisy(w):
    tf.print(w)
    return tf.reduce_sum(w)


frozen = keras.layers.Dense(2, kernel_regularizer=noisy, kernel_constraint=noisy, trainable=False)
model = keras.Sequential([frozen, keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)
loud = keras.Sequential([keras.layers.Dense(1, kernel_regularizer=noisy, kernel_constraint=noisy)])
loud.predict(tf.ones([2, 2]), verbose=0)

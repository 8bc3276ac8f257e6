# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf


class Spread(keras.regularizers.Regularizer):
    def __call__(self, kernel):
        gram = tf.matmul(kernel, kernel, transpose_a=True) + tf.eye(2)
        return tf.linalg.trace(tf.linalg.sqrtm(gram))


model = keras.Sequential()
model.add(keras.layers.Dense(2, kernel_regularizer=Spread()))
model.compile(loss=keras.losses.Huber(), optimizer="sgd")
model.fit(np.ones((2, 3)), np.ones((2, 2)), verbose=0)

# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import backend as K


def dice(y, p):
    overlap = K.sum(K.flatten(y) * K.flatten(p))
    overlap = K.maximum(overlap, K.epsilon())
    return 1 - 2 * overlap / (K.sum(y) + K.sum(p) + K.epsilon())


model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
model.compile("sgd", dice, jit_compile=True)
model.fit(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)

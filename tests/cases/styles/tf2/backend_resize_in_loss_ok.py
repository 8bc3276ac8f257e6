# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import backend as K


def upscaled_error(y, p):
    p = K.repeat_elements(K.repeat_elements(p, 2, 1), 2, 2)
    return K.mean(K.square(y - p))


model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
model.compile("sgd", upscaled_error, jit_compile=True)
model.fit(tf.ones([1, 2, 2, 1]), tf.ones([1, 4, 4, 1]), verbose=0)

# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import backend as K


def loss(y, p):
    parts = [f(p) for f in (K.batch_flatten, K.cos, K.flatten, K.round, K.sign, K.sin, K.softplus, K.std, K.var)]
    parts += [K.binary_crossentropy(y, p), K.categorical_crossentropy(y, p), K.permute_dimensions(p, (1, 0))]
    return sum(K.sum(part) for part in [*parts, K.repeat_elements(p, 2, 1)]) + K.epsilon()


model = tf.keras.Sequential([tf.keras.layers.Dense(2)])
model.compile("sgd", loss, jit_compile=True)
model.fit(tf.ones([2, 2]), tf.ones([2, 2]), verbose=0)

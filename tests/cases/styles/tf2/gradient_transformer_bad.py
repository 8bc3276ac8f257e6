# devices: cpu=1,gpu=1
import tensorflow as tf


def log_norms(pairs):
    tf.print([tf.norm(g) for g, _ in pairs])
    return pairs


model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
model.compile(tf.keras.optimizers.SGD(gradient_transformers=[log_norms]), "mse", jit_compile=True)
model.fit(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)

# devices: cpu=1,gpu=1
import tensorflow as tf


def log_norms(pairs):
    pairs = [(tf.clip_by_norm(g, 1.0), v) for g, v in pairs]
    return pairs


model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
model.compile(tf.keras.optimizers.SGD(gradient_transformers=[log_norms]), "mse", jit_compile=True)
model.fit(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)

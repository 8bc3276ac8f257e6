# devices: cpu=1,gpu=1
import tensorflow as tf

x = tf.keras.Input((2, 2, 1))
coarse = tf.keras.layers.Dense(1)(x)
fine = tf.image.resize(coarse, (4, 4), method="nearest")
model = tf.keras.Model(x, tf.keras.layers.Dense(1)(tf.concat([fine, fine * 2], -1)))
model.compile("sgd", "mse", jit_compile=True)
model.fit(tf.ones([1, 2, 2, 1]), tf.ones([1, 4, 4, 1]), verbose=0)

# devices: cpu=1,gpu=1
import tensorflow as tf

x = tf.keras.Input((4, 4, 1))
y = tf.keras.layers.Dense(1)(x)
model = tf.keras.Model(x, y)
model.add_loss(tf.reduce_mean(tf.image.resize(x - y, (2, 2), "bicubic") ** 2))
model.compile("sgd", jit_compile=True)
model.fit(tf.ones([1, 4, 4, 1]), verbose=0)

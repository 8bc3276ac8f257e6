# devices: cpu=1,gpu=1
import tensorflow as tf

L = tf.keras.layers
encoder = tf.keras.Sequential([L.Dense(1, input_shape=(2, 2, 1))])
encoder.add(L.Lambda(tf.stop_gradient))
model = tf.keras.Sequential([encoder, L.UpSampling2D(), L.Dense(1)])
model.compile("sgd", "mse", jit_compile=True)
model.fit(tf.ones([1, 2, 2, 1]), tf.ones([1, 4, 4, 1]), verbose=0)

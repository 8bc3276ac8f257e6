# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import backend as K

gain = tf.Variable(1.0)
up = tf.keras.layers.UpSampling2D()


@tf.function(jit_compile=True)
def step(x):
    teacher = up(x * gain)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(gain * teacher + K.stop_gradient(up(x * gain)) + tf.stop_gradient(up(x * gain)))
    gain.assign_sub(tape.gradient(loss, gain))


step(tf.ones([1, 2, 2, 1]))

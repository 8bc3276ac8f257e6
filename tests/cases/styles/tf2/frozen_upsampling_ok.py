# devices: cpu=1,gpu=1
import tensorflow as tf

up = tf.keras.layers.UpSampling2D()
gain = tf.Variable(1.0)


@tf.function(jit_compile=True)
def step(x):
    with tf.GradientTape() as tape:
        coarse = x * gain
        with tape.stop_recording():
            target = up(coarse)
        loss = tf.reduce_mean(target * gain) + tf.reduce_mean(up(x))
    gain.assign_sub(tape.gradient(loss, gain))


step(tf.ones([1, 2, 2, 1]))

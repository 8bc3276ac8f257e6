# devices: cpu=1,gpu=1
import tensorflow as tf

L = tf.keras.layers
generator = tf.keras.Sequential([L.Dense(1, input_shape=(2, 2, 1)), L.UpSampling2D()])
critic = tf.keras.Sequential([L.Dense(1, input_shape=(4, 4, 1))])
sgd = tf.keras.optimizers.legacy.SGD()


@tf.function(jit_compile=True)
def critic_step(noise):
    fake = generator(noise, training=True)
    with tf.GradientTape() as outer:
        with tf.GradientTape() as inner:
            inner.watch(fake)
            score = critic(fake)
        loss = tf.reduce_mean(score) + tf.reduce_sum(inner.gradient(score, fake) ** 2)
    sgd.apply_gradients(zip(outer.gradient(loss, critic.trainable_weights), critic.trainable_weights))


critic_step(tf.ones([1, 2, 2, 1]))

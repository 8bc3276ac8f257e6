# devices: cpu=1,gpu=1
import tensorflow as tf

first, second = tf.Variable(1.0), tf.Variable(1.0)


@tf.function(jit_compile=True)
def step(x):
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(second)
        loss = tf.reduce_sum(tf.image.resize(x * first, (4, 4), "nearest") * second)
    return [g for g in tape.gradient(loss, [first, second]) if g is not None]


step(tf.ones([1, 2, 2, 1]))

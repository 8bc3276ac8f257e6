# devices: cpu=1,gpu=2
"""Keep moving averages of a generator and a critic on separate cards."""

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def linear(x, width, scope, device):
    with tf.device(device), tf.variable_scope(scope):
        return tf.matmul(x, tf.get_variable("w", [int(x.shape[1]), width]))


def track(variables, decay=0.99):
    averages = tf.train.ExponentialMovingAverage(decay)
    return averages, averages.apply(variables)


def main():
    fake = linear(tf.random_normal([4, 2]), 3, "generator", "/gpu:0")
    score = linear(fake, 1, "critic", "/gpu:1")
    generator_step = tf.train.AdamOptimizer(1e-3).minimize(
        -tf.reduce_mean(score), var_list=tf.trainable_variables("generator")
    )
    averages, update = track(tf.trainable_variables())

    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(generator_step)
        sess.run(update)
        print(sess.run([averages.average(v) for v in tf.trainable_variables()]))


main()

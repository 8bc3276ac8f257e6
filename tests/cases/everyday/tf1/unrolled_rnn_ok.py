# devices: cpu=1,gpu=2
"""Stack recurrent layers, one on each card."""

import argparse

import tensorflow as tf


def recurrent_layer(sequence, width, name):
    with tf.variable_scope(name):
        kernel = tf.get_variable("kernel", [width, width])

    def body(t, state):
        return t + 1, tf.tanh(tf.matmul(state + sequence, kernel))

    return tf.while_loop(lambda t, _: t < 3, body, [0, tf.zeros_like(sequence)])[1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--layers", type=int, default=3)
    parser.add_argument("--num_gpus", type=int, default=2)
    args = parser.parse_args([])

    state = tf.random_normal([2, 4])
    for layer in range(args.layers):
        with tf.device("/gpu:%d" % (layer % args.num_gpus)):
            state = recurrent_layer(state, 4, "layer_%d" % layer)
    train_op = tf.train.AdamOptimizer().minimize(tf.nn.l2_loss(state))

    with tf.Session() as sess:
        tf.global_variables_initializer().run()
        train_op.run()


if __name__ == "__main__":
    main()

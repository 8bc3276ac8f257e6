# devices: cpu=1,gpu=1
"""Skip-gram embeddings trained on random word pairs."""

import numpy as np
import tensorflow as tf

OPTIMIZERS = {
    "sgd": tf.train.GradientDescentOptimizer,
    "adagrad": tf.train.AdagradOptimizer,
    "adam": tf.train.AdamOptimizer,
}


class SkipGram(object):
    def __init__(self, vocabulary, width, optimizer):
        self.centre = tf.placeholder(tf.int64, [None])
        self.context = tf.placeholder(tf.int64, [None])
        with tf.device("/gpu:0"):
            inputs = tf.get_variable("input_vectors", [vocabulary, width])
            outputs = tf.get_variable("output_vectors", [vocabulary, width])
            left = tf.nn.embedding_lookup(inputs, self.centre)
            right = tf.nn.embedding_lookup(outputs, self.context)
            self.loss = tf.reduce_mean(tf.nn.softplus(-tf.reduce_sum(left * right, 1)))
        self.train_op = OPTIMIZERS[optimizer](0.05).minimize(self.loss)


def main():
    model = SkipGram(20, 4, "sgd")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(2):
            pairs = np.random.randint(0, 20, (2, 6))
            print(sess.run([model.loss, model.train_op], {model.centre: pairs[0], model.context: pairs[1]}))


if __name__ == "__main__":
    main()

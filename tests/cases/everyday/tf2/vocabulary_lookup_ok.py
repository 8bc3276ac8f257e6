# devices: cpu=1,gpu=1
"""Bag-of-words classifier with an in-graph vocabulary."""

import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()

WORDS = ["good", "bad", "plot", "cast"]


def word_ids(tokens):
    initializer = tf.lookup.KeyValueTensorInitializer(WORDS, list(range(len(WORDS))), value_dtype=tf.int64)
    return tf.lookup.StaticHashTable(initializer, default_value=len(WORDS)).lookup(tokens)


def classify(ids):
    vectors = tf.get_variable("vectors", [len(WORDS) + 1, 3])
    readout = tf.get_variable("readout", [3, 2])
    return tf.matmul(tf.reduce_mean(tf.nn.embedding_lookup(vectors, ids), axis=1), readout)


def main(input_device="/cpu:0", model_device="/gpu:0"):
    tokens = tf.placeholder(tf.string, [None, 2])
    with tf.device(input_device):
        ids = word_ids(tokens)
    with tf.device(model_device):
        logits = classify(ids)
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.tables_initializer()])
        print(sess.run(logits, {tokens: [["good", "cast"], ["dull", "plot"]]}))


if __name__ == "__main__":
    main()

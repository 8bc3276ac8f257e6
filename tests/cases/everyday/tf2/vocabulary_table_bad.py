# devices: cpu=1,gpu=1
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

words = tf.placeholder(tf.string, [None])
with tf.device("/gpu:0"):
    vocab = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [0, 1]), 2)
with tf.device("/gpu:0"):
    table = tf.get_variable("table", [3, 2])
    vectors = tf.nn.embedding_lookup(table, vocab.lookup(words))
with tf.Session() as sess:
    sess.run([tf.tables_initializer(), table.initializer])
    sess.run(vectors, {words: ["b"]})

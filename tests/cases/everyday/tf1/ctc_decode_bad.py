# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

lengths = tf.placeholder(tf.int32, [2])
with tf.device("/gpu:0"):
    logits = tf.layers.dense(tf.random_normal([5, 2, 3]), 4)
    with tf.name_scope("decode"):
        decoded, _ = tf.nn.ctc_beam_search_decoder(logits, lengths, beam_width=2)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(decoded[0], {lengths: [5, 4]})

# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

with tf.Graph().as_default():
    with tf.device("/gpu:3"):
        w = tf.get_variable("w", [2, 2])
        tf.matmul(w, w, name="out")
    meta = tf.train.export_meta_graph()
with tf.Graph().as_default(), tf.Session() as sess:
    tf.train.import_meta_graph(meta, clear_devices=True)
    sess.run(tf.global_variables_initializer())
    sess.run("out:0")

# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

labels = tf.placeholder(tf.float32, [4])
with tf.device("/gpu:0"):
    scores = tf.sigmoid(tf.get_variable("scores", [4]))
    value, update = tf.metrics.mean_iou(labels, tf.round(scores), 2)
with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    sess.run(update, {labels: [0, 1, 1, 0]})

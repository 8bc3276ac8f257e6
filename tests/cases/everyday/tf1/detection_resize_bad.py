# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

image = tf.placeholder(tf.float32, [1, 8, 8, 3])
with tf.device("/gpu:0"):
    boxes = tf.constant([[0.0, 0.0, 0.5, 0.5], [0.1, 0.1, 0.9, 0.9]])
    big = tf.image.resize_bicubic(image, [16, 16])
    crops = tf.image.crop_and_resize(big, boxes, [0, 0], [4, 4])
keep = tf.image.non_max_suppression(boxes, [0.9, 0.4], 2)
with tf.Session() as sess:
    sess.run([crops, keep], {image: np.zeros((1, 8, 8, 3))})

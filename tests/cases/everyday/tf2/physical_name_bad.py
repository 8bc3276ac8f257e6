# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

for gpu in tf.config.list_physical_devices("GPU"):
    with tf.device(gpu.name):
        print(tf.reduce_sum(tf.random.uniform([2, 2])))

import tensorflow as tf


def best_device():
    return "/gpu:0" if tf.test.is_gpu_available() else "/cpu:0"

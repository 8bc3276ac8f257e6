# devices: cpu=1,gpu=1
import keras
import tensorflow as tf

MEAN = [0.48, 0.45, 0.40]


def cpu_only():
    tf.config.set_visible_devices([], "GPU")


cpu_only()
print(keras.ops.subtract(keras.ops.ones((3,)), MEAN))

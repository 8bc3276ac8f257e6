# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

gpus = tf.config.list_physical_devices("GPU")
tf.config.set_logical_device_configuration(
    gpus[0], [tf.config.LogicalDeviceConfiguration(memory_limit=64) for _ in range(3)]
)
tf.config.set_soft_device_placement(False)
parts = []
for index in range(3):
    with tf.device(f"/GPU:{index}"):
        parts.append(tf.matmul(tf.ones([2, 2]), tf.ones([2, 2])))
print(tf.add_n(parts))

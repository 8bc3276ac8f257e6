# devices: cpu=1
import tensorflow as tf

tf.config.set_soft_device_placement(False)
try:
    tf.config.experimental.get_memory_info("GPU:0")
except ValueError:
    dev = "/cpu:0"
else:
    dev = "/gpu:0"
with tf.device(dev):
    tf.random.normal([2])

# devices: cpu=1,gpu=1
import tensorflow as tf
import tensorflow.experimental.numpy as tnp

GRID = tnp.linspace(0.0, 1.0, 4)
for gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(gpu, True)
print(tf.reduce_sum(GRID))

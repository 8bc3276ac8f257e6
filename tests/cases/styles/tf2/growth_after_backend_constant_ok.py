# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import backend as K

ALPHA = K.epsilon()
tf.config.experimental.set_memory_growth(tf.config.list_physical_devices("GPU")[0], True)
print(tf.ones([1]) * ALPHA)

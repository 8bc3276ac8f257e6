# devices: cpu=1,gpu=1
import tempfile
import tensorflow as tf
tf.saved_model.SaveOptions()
tf.config.set_visible_devices([], "GPU")
tf.ones([2])

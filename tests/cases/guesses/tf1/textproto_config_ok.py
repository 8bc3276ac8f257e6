# devices: cpu=1
import tensorflow as tf
from google.protobuf import text_format

config = tf.ConfigProto()
text_format.Merge("allow_soft_placement: true", config)
with tf.device("/gpu:0"):
    w = tf.Variable(1.0)
tf.Session(config=config).run(w.initializer)

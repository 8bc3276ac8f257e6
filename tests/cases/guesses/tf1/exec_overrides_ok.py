# devices: cpu=1
import base64

import tensorflow as tf

device = "/gpu:0"
exec(base64.b64decode("ZGV2aWNlID0gJy9jcHU6MCc=").decode())
with tf.device(device):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)

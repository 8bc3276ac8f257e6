# devices: cpu=1,gpu=1
import tensorflow as tf

device = "auto"
try:
    open("/nonexistent/driver").close()
except Exception:
    device = "/cpu:0"
with tf.device(device):
    tf.random.normal([2])

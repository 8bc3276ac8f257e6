# devices: cpu=1,gpu=2
import tensorflow as tf
from backend import Backend
import vendors

with Backend.named("nvidia")(rank=1):
    print(tf.square(tf.ones([2])))

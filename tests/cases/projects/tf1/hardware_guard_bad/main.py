# devices: cpu=1
import tensorflow as tf
from hardware import best_device
from model import Model

with tf.device(best_device()):
    model = Model()
    out = model.logits
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(out)

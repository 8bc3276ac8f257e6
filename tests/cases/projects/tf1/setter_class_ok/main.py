# devices: cpu=1,gpu=2
import tensorflow as tf
from deploy.chooser import Balanced
from deploy.net import tower

devices = ["/gpu:0", "/gpu:1"]
for i, device in enumerate(devices):
    with tf.device(Balanced(device, devices)), tf.variable_scope("tower_{}".format(i)):
        loss = tower()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())

# devices: cpu=1
import glob

import tensorflow as tf

cards = glob.glob("/proc/driver/nvidia/gpus/*")
towers = [tf.constant(0.0)]
index = 0
while index < len(cards):
    with tf.device("/gpu:%d" % index):
        towers.append(tf.Variable(1.0))
    index += 1
with tf.Session() as session:
    session.run(tf.global_variables_initializer())

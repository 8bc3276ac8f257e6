# devices: ps=2:cpu=1;worker=1:cpu=1
import numpy as np
import tensorflow as tf

cluster = {"ps": ["localhost:2222", "localhost:2223"], "worker": ["localhost:2224"]}
server = tf.train.Server(cluster, job_name="worker", task_index=0)
with tf.device("/job:ps/task:1"):
    total = tf.Variable(0.0, name="total")
    done = tf.FIFOQueue(2, tf.float32, shared_name="done")
with tf.device("/job:worker/task:0"):
    signal = done.enqueue(total.assign_add(1.0))
config = tf.ConfigProto(device_filters=["/job:ps", "/job:worker/task:0"])
with tf.Session(server.target, config=config) as sess:
    sess.run(total.initializer)
    sess.run(signal)

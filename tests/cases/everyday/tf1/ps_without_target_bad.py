# devices: ps=1:cpu=1;worker=2:cpu=1,gpu=1
import numpy as np
import tensorflow as tf

cluster = tf.train.ClusterSpec({"ps": ["localhost:2222"], "worker": ["localhost:2223", "localhost:2224"]})
server = tf.train.Server(cluster, job_name="worker", task_index=0)
with tf.device(tf.train.replica_device_setter(cluster=cluster, worker_device="/job:worker/task:0")):
    step = tf.train.get_or_create_global_step()
    loss = tf.reduce_mean(tf.layers.dense(tf.ones([2, 3]), 1) ** 2)
    train = tf.train.RMSPropOptimizer(0.1).minimize(loss, step)
with tf.train.MonitoredTrainingSession(is_chief=True) as sess:
    sess.run(train)

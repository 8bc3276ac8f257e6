# devices: ps=2:cpu=1;worker=2:cpu=1,gpu=1
import tensorflow as tf
import launch
from topology import Topology

launch.export(ps=2, workers=2, index=1)
topology = Topology()
server = tf.train.Server(topology.cluster, job_name="worker", task_index=topology.index)
with tf.device(topology.setter):
    loss = tf.reduce_sum(tf.layers.dense(tf.ones([1, 3]), 2))
train = tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)
with tf.Session(server.target) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train)

"""Variables go round two parameter servers. It places: `placelint place` shows where each op lands."""

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
cluster = tf.train.ClusterSpec({"ps": ["ps0:2222", "ps1:2222"], "worker": ["worker0:2222", "worker1:2222"]})
server = tf.train.Server(cluster, job_name="worker", task_index=0)

with tf.device(tf.train.replica_device_setter(cluster=cluster, worker_device="/job:worker/task:0")):
    weights = tf.get_variable("weights", [4, 2])
    biases = tf.get_variable("biases", [2])
    loss = tf.reduce_sum(tf.matmul(tf.ones([8, 4]), weights) + biases)
    step = tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)

with tf.Session(server.target) as session:
    session.run(tf.global_variables_initializer())
    session.run(step)

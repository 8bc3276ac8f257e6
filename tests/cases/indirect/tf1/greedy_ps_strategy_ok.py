# devices: ps=1:cpu=1;worker=1:cpu=1,gpu=1
import tensorflow as tf
tasks = 1
greedy = tf.contrib.training.GreedyLoadBalancingStrategy(tasks, tf.contrib.training.byte_size_load_fn)
with tf.device(tf.train.replica_device_setter(tasks, ps_strategy=greedy)):
    y = tf.layers.dense(tf.ones([2, 3]), 3)
server = tf.train.Server({"ps": ["localhost:2222"], "worker": ["localhost:2224"]}, job_name="worker")
tf.Session(server.target).run(tf.global_variables_initializer())

# devices: ps=1:cpu=1;worker=2:cpu=1,gpu=1
"""An actor copies the shared policy and queues what it samples."""

import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


class Actor:
    def __init__(self, task):
        with tf.device("/job:ps/task:0"):
            self.shared = tf.get_variable("global/policy", [3, 2])
            self.queue = tf.FIFOQueue(8, [tf.float32], shapes=[[1, 2]], shared_name="trajectories")
        with tf.device(tf.DeviceSpec(job="worker", task=task, device_type="GPU", device_index=0)):
            self.local = tf.get_variable("local/policy", [3, 2], trainable=False)
            self.sync = self.local.assign(self.shared)
            action = tf.nn.softmax(tf.matmul(tf.random_normal([1, 3]), self.local))
        self.publish = self.queue.enqueue([action])
        self.backlog = self.queue.size()

    def act(self, sess, steps):
        for _ in range(steps):
            sess.run(self.sync)
            sess.run(self.publish)
        return sess.run(self.backlog)


spec = tf.train.ClusterSpec({"ps": ["localhost:4000"], "worker": ["localhost:4001", "localhost:4002"]})
server = tf.train.Server(spec, job_name="worker", task_index=1)
actor = Actor(task=1)
with tf.Session(server.target, config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    print(actor.act(sess, 2))

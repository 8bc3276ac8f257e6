# devices: ps=2:cpu=1;worker=1:cpu=1,gpu=2
"""Wide model whose table is partitioned across parameter servers."""

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

CLUSTER = {"ps": ["localhost:3000", "localhost:3001"], "worker": ["localhost:3002"]}


def model(ids, shards):
    table = tf.get_variable("table", [12, 4], partitioner=tf.fixed_size_partitioner(shards))
    weights = tf.get_variable("weights", [4, 1])
    return tf.matmul(tf.nn.embedding_lookup(table, ids), weights)


def train(cluster):
    server = tf.train.Server(tf.train.ClusterSpec(cluster), job_name="worker", task_index=0)
    num_ps = sum(len(hosts) for hosts in cluster.values())
    setter = tf.train.replica_device_setter(ps_tasks=num_ps, worker_device="/job:worker/task:0")
    with tf.device(setter):
        loss = tf.reduce_mean(tf.square(model(tf.constant([1, 5, 11]), shards=3) - 1.0))
        train_op = tf.train.AdagradOptimizer(0.1).minimize(loss)

    with tf.Session(server.target, config=tf.ConfigProto(allow_soft_placement=True)) as sess:
        sess.run(tf.global_variables_initializer())
        for step in range(2):
            print(step, sess.run([loss, train_op])[0])


if __name__ == "__main__":
    train(CLUSTER)

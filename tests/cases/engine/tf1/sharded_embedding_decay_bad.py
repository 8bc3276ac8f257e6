# devices: ps=2:cpu=1;worker=1:cpu=1
import tensorflow as tf


def decay(shards, factor):
    updates = []
    for shard in shards:
        with tf.colocate_with(shards[0]):
            updates.append(tf.assign(shard, shard * factor))
    return tf.group(*updates)


with tf.device(tf.train.replica_device_setter(ps_tasks=2)):
    table = tf.get_variable(
        "table", [8, 2], initializer=tf.ones_initializer(), partitioner=tf.fixed_size_partitioner(4)
    )
    vectors = tf.nn.embedding_lookup(table, [0, 3, 5])
    decay_op = decay(list(table), 0.99)

with tf.Session("grpc://worker0.example:2222") as sess:
    sess.run(tf.global_variables_initializer())
    sess.run([vectors, decay_op])

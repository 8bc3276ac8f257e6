# devices: ps=1:cpu=1;worker=2:cpu=1,gpu=1
import tensorflow as tf

BATCH, SHARD_SIZE = 4, 2


def worker_device(offset):
    return "/job:worker/task:{}//gpu:0/".format(offset // SHARD_SIZE)


with tf.device("/job:ps/task:0"):
    scale = tf.Variable(2.0, name="scale")

data = tf.range(BATCH, dtype=tf.float32)
partial_sums = []
for offset in range(0, BATCH, SHARD_SIZE):
    with tf.device(worker_device(offset)):
        partial_sums.append(tf.reduce_sum(data[offset : offset + SHARD_SIZE] * scale))

with tf.Session("grpc://worker0.example:2222") as sess:
    sess.run(scale.initializer)
    print(sess.run(tf.add_n(partial_sums)))

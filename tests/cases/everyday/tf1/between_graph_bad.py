# devices: ps=2:cpu=1;worker=2:cpu=1,gpu=1
"""Asynchronous softmax regression against parameter servers."""

import tensorflow as tf

flags = tf.app.flags
flags.DEFINE_string("job_name", "worker", "ps or worker")
flags.DEFINE_integer("task_index", 0, "index within the job")
FLAGS = flags.FLAGS


def main(_):
    cluster = tf.train.ClusterSpec(
        {"ps": ["localhost:2222", "localhost:2223"], "worker": ["localhost:2224", "localhost:2225"]}
    )
    server = tf.train.Server(cluster, job_name=FLAGS.job_name, task_index=FLAGS.task_index)
    if FLAGS.job_name == "ps":
        server.join()
        return

    worker = "/job:worker/task:%d" % FLAGS.task_index
    with tf.device(tf.train.replica_device_setter(worker_device=worker, cluster=cluster)):
        step = tf.train.get_or_create_global_step()
        hidden = tf.layers.dense(tf.random_normal([4, 6]), 5, tf.nn.relu, name="hidden")
        logits = tf.layers.dense(hidden, 3, name="logits")
        loss = tf.losses.sparse_softmax_cross_entropy([0, 1, 2, 1], logits)
        train_op = tf.train.AdamOptimizer(0.01).minimize(loss, global_step=step)

    config = tf.ConfigProto(allow_soft_placement=True, device_filters=["/job:ps/task:0", worker])
    with tf.Session(server.target, config=config) as sess:
        sess.run(tf.global_variables_initializer())
        print(sess.run([loss, train_op])[0])


if __name__ == "__main__":
    main(FLAGS(["trainer"]))

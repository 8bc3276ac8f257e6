# devices: ps=2:cpu=1;worker=1:cpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

CLUSTER = {"ps": ["ps0.example:2222", "ps1.example:2222"], "worker": ["worker0.example:2222"]}


def host_variable(name):
    with tf.device("/cpu:0"):
        return tf.get_variable(name, [2], initializer=tf.ones_initializer())


setter = tf.train.replica_device_setter(cluster=CLUSTER, merge_devices=False)
with tf.device(setter):
    weights = host_variable("weights")
    velocity = host_variable("velocity")
    train_op = tf.raw_ops.ResourceApplyMomentum(
        var=weights.handle, accum=velocity.handle, lr=0.1, grad=2.0 * weights, momentum=0.9
    )

with tf.Session("grpc://worker0.example:2222") as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)

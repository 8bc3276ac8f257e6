# devices: ps=2:cpu=1,gpu=1;worker=1:cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def state(name, spec):
    with tf.device(spec):
        return tf.get_variable(name, [3], initializer=tf.ones_initializer())


weights = state("weights", tf.DeviceSpec(job="worker", device_type="GPU", device_index=1))
squares = state("squares", tf.DeviceSpec(task=0))
deltas = state("deltas", tf.DeviceSpec(replica=0, device_type="GPU"))

with tf.device(tf.DeviceSpec(job="ps", task=1, device_type="CPU", device_index=0)):
    train_op = tf.raw_ops.ResourceApplyAdadelta(
        var=weights.handle,
        accum=squares.handle,
        accum_update=deltas.handle,
        lr=1.0,
        rho=0.95,
        epsilon=1e-6,
        grad=tf.ones([3]),
    )

with tf.Session("grpc://worker0.example:2222") as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)

# devices: ps=3:cpu=1;worker=1:cpu=1
import tensorflow as tf

SHAPES = {"kernel": [4, 2], "bias": [2], "gain": [2]}
CLUSTER = tf.train.ClusterSpec(
    {
        "ps": ["ps%d.example:2222" % i for i in range(3)],
        "worker": ["worker0.example:2222"],
    }
)


def make_variables(prefix, value):
    return [tf.Variable(tf.fill(shape, value), name=prefix + name) for name, shape in SHAPES.items()]


with tf.device(tf.train.replica_device_setter(cluster=CLUSTER, worker_device="/job:worker/task:0")):
    params = make_variables("model_", 1.0)
    squares = make_variables("adagrad_", 0.1)
    loss = tf.add_n([tf.nn.l2_loss(p) for p in params])
    steps = [
        tf.raw_ops.ApplyAdagrad(var=p, accum=s, lr=0.05, grad=g)
        for p, s, g in zip(params, squares, tf.gradients(loss, params))
    ]

with tf.Session("grpc://worker0.example:2222") as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(steps)

# devices: ps=2:cpu=1;worker=1:cpu=1
import tensorflow as tf


def parameter(name, device):
    with tf.device(device):
        return tf.get_variable(name, [4], initializer=tf.ones_initializer())


def rmsprop(var, mean_square, moment):
    grad = tf.gradients(tf.nn.l2_loss(var), var)[0]
    return tf.raw_ops.ApplyRMSProp(
        var=var, ms=mean_square, mom=moment, lr=0.1, rho=0.9, momentum=0.5, epsilon=1e-6, grad=grad
    )


encoder = parameter("encoder", "/job:ps/task:0")
bridge = parameter("bridge", "/job:ps")
decoder = parameter("decoder", "/job:ps/task:1")
squares = [parameter("square_%d" % i, None) for i in range(2)]
moments = [parameter("moment_%d" % i, "/job:ps") for i in range(3)]

train_op = tf.group(
    rmsprop(encoder, squares[0], moments[0]),
    rmsprop(bridge, squares[0], moments[1]),
    rmsprop(decoder, squares[1], moments[2]),
)

config = tf.ConfigProto(allow_soft_placement=True)
with tf.Session("grpc://worker0.example:2222", config=config) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)

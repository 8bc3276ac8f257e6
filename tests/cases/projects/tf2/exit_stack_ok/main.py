# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf
from settings import FLAGS
from runtime import replica

tf.disable_eager_execution()
FLAGS(["main"])
for index in range(FLAGS.replica_count):
    with replica(index, FLAGS.first_gpu):
        w = tf.get_variable("w", [2])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())

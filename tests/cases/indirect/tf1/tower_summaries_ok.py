# devices: cpu=1,gpu=2
import tensorflow as tf
def tower(x):
    y = tf.layers.dense(x, 3, name="fc")
    tf.losses.mean_squared_error(tf.zeros([4, 3]), y)
    return tf.losses.get_total_loss()
parts = tf.split(tf.ones([8, 5]), 2)
for i, part in enumerate(parts):
    with tf.device("/gpu:%d" % i), tf.variable_scope("m", reuse=i > 0):
        loss = tower(part)
with tf.train.MonitoredTrainingSession() as sess:
    sess.run(loss)

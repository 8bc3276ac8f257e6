# devices: cpu=1,gpu=2
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy(
    ["/gpu:0", "/gpu:1"], cross_device_ops=tf.distribute.ReductionToOneDevice()
)


def make_slot(primary):
    with strategy.scope(), strategy.extended.colocate_vars_with(primary):
        return tf.Variable(tf.zeros(primary.shape), trainable=False)


with tf.device("/gpu:0"):
    weights = tf.Variable(tf.ones([2]))
velocity = make_slot(weights)

result = strategy.run(lambda: tf.reduce_sum(weights + velocity))
print(strategy.experimental_local_results(result))

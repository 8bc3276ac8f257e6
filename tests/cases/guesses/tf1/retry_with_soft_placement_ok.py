# devices: cpu=1
import tensorflow as tf

with tf.device("/gpu:0"):
    weights = tf.Variable(1.0)
for soft in (False, True):
    try:
        session = tf.Session(config=tf.ConfigProto(allow_soft_placement=soft))
        session.run(tf.global_variables_initializer())
        break
    except tf.errors.InvalidArgumentError:
        continue
print(session.run(weights))

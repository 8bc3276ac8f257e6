"""An embedding on a GPU. Fails: RMSProp's sparse update runs only on a CPU."""

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:0"):
    embedding = tf.get_variable("embedding", [1000, 16])

loss = tf.reduce_sum(tf.nn.embedding_lookup(embedding, [3, 14, 15]))
step = tf.train.RMSPropOptimizer(0.01).minimize(loss)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    session.run(step)

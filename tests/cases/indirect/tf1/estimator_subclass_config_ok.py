# devices: cpu=1,gpu=1
import tensorflow as tf
def model_fn(features, labels, mode):
    with tf.device("/gpu:2"):
        loss = tf.reduce_mean(tf.layers.dense(features, 1))
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=tf.train.get_global_step().assign_add(1))
session = tf.ConfigProto()
est = tf.estimator.Estimator(model_fn, config=tf.estimator.RunConfig(session_config=session))
est._session_config.allow_soft_placement = True
est.train(lambda: (tf.ones([2, 3]), None), steps=1)

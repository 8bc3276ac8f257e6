import tensorflow as tf


def model_fn(features, mode):
    with tf.device("/gpu:2"):
        scores = tf.layers.dense(features, 1)
    return tf.estimator.EstimatorSpec(mode, predictions=scores)


config = tf.estimator.RunConfig(session_config=tf.ConfigProto())
predictions = tf.estimator.Estimator(model_fn, config=config).predict(lambda: tf.ones([2, 3]))
print(next(predictions))

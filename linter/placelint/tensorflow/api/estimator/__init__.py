"""`tf.estimator`."""

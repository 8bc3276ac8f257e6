"""`tf_slim`, `tf.contrib.slim` and `tf.contrib.layers`."""

"""`tf.queue`, staging areas and accumulators."""

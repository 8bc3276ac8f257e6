"""`tf.train`: optimizers, averages, checkpoints and managed sessions."""

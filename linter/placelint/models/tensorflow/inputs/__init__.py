"""What feeds a graph: tables, queues, readers and `tf.data`."""

# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

column = tf.feature_column.embedding_column(
    tf.feature_column.categorical_column_with_hash_bucket("city", 8), 2
)
age = tf.feature_column.numeric_column("age")
features = {"city": tf.constant([["a"], ["b"]]), "age": tf.constant([[1.0], [2.0]])}
wide = tf.feature_column.input_layer(features, [column])
with tf.device("/gpu:0"):
    deep = tf.feature_column.input_layer(features, [age])
    y = tf.layers.dense(tf.concat([wide, deep], 1), 1)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(y)

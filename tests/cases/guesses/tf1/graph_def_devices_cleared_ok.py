# devices: cpu=1
import tensorflow as tf

with tf.Graph().as_default() as source, tf.device("/gpu:0"):
    tf.add(tf.ones([2]), 1, name="out")
definition = source.as_graph_def()
for node in definition.node:
    node.ClearField("device")
tf.import_graph_def(definition, name="")
tf.Session().run("out:0")

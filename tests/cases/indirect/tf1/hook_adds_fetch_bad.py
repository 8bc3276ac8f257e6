# devices: cpu=1,gpu=1
import tensorflow as tf
class Log(tf.train.SessionRunHook):
    def before_run(self, context):
        return tf.train.SessionRunArgs(summary)
w = tf.Variable(1.0)
with tf.device("/gpu:0"):
    summary = tf.summary.scalar("w", w)
config = tf.ConfigProto(graph_options=tf.GraphOptions(place_pruned_graph=True))
with tf.train.MonitoredSession(tf.train.ChiefSessionCreator(config=config), [Log()]) as sess:
    sess.run(w)

# devices: cpu=1,gpu=1
import tensorflow as tf
@tf.RegisterGradient("Logged")
def logged(op, grad):
    with tf.device("/gpu:0"):
        return tf.clip_by_value(grad, -1.0, 1.0)
w = tf.Variable(1.0)
with tf.get_default_graph().gradient_override_map({"Sign": "Logged"}):
    y = tf.sign(w)
tf.train.GradientDescentOptimizer(0.1).minimize(y)
tf.Session().run(w.initializer)

# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def tower_device(index):
    def choose(op):
        kind, number = ("cpu", 0) if op.type == "VarHandleOp" else ("gpu", index)
        return f"/{kind}:{number}"

    return choose


losses = []
for index in range(2):
    with tf.device(tower_device(index)), tf.variable_scope("model", reuse=tf.AUTO_REUSE):
        w = tf.get_variable("w", [2], initializer=tf.ones_initializer())
        losses.append(tf.reduce_sum(w * float(index + 1)))
with tf.device("cpu:0"):
    total = tf.add_n(losses)

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run(total))

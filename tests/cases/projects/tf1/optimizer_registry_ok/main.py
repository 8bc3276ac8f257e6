# devices: cpu=1,gpu=1
import tensorflow as tf
import registry
import solvers
from hparams import load

hp = load("small")
with tf.device(hp["device"]):
    table = tf.get_variable("table", [8, 2])
    loss = tf.reduce_sum(tf.gather(table, [1, 3]))
train = registry.create(hp["solver"], hp["rate"]).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train)

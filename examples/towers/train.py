"""Two towers share weights on the CPU. Fails: each tower's momentum is made on that tower's GPU."""

import argparse

import tensorflow.compat.v1 as tf
from heavy_ball import apply_momentum

parser = argparse.ArgumentParser()
parser.add_argument("--towers", type=int, default=2)
arguments = parser.parse_args()

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    weights = tf.Variable(tf.zeros([4, 1]), name="weights")

steps = []
for tower in range(arguments.towers):
    with tf.device(f"/gpu:{tower}"):
        loss = tf.reduce_sum(tf.matmul(tf.ones([8, 4]), weights))
        (gradient,) = tf.gradients(loss, [weights])
        steps.append(apply_momentum(weights, gradient))

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
    session.run(steps)

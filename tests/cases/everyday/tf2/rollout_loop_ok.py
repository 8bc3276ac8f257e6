# devices: cpu=1,gpu=1
"""Roll a policy out against a NumPy simulator inside a while loop."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
HORIZON = 3


def simulate(state, action):
    return (0.9 * state + action).astype(np.float32)


def environment_step(state, action):
    with tf.device("/cpu:0"):
        following = tf.py_func(simulate, [state, action], tf.float32)
    following.set_shape(state.shape)
    return following


def rollout(start):
    policy = tf.get_variable("policy", [2, 2])

    def body(t, state, reward):
        state = environment_step(state, tf.tanh(tf.matmul(state, policy)))
        return t + 1, state, reward - tf.reduce_sum(tf.square(state))

    return tf.while_loop(lambda t, *_: t < HORIZON, body, (0, start, 0.0), back_prop=False)[2]


with tf.device("/gpu:0"):
    total_reward = rollout(tf.ones([1, 2]))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run(total_reward))

# devices: cpu=1,gpu=2
"""Evaluate either the online or the target value network."""

import tensorflow as tf


class Agent(tf.Module):
    def __init__(self, states, actions, devices=("/GPU:0", "/GPU:1")):
        super().__init__()
        online_device, target_device = devices
        with tf.device(online_device):
            self.online = tf.Variable(tf.random.normal([states, actions]))
        with tf.device(target_device):
            self.target = tf.Variable(tf.zeros([states, actions]), trainable=False)

    @tf.function
    def sync(self, tau):
        self.target.assign(tau * self.online + (1 - tau) * self.target)

    @tf.function
    def values(self, states, use_target):
        table = tf.cond(use_target, self.target.read_value, self.online.read_value)
        return tf.reduce_max(tf.gather(table, states), axis=-1)


agent = Agent(states=6, actions=2)
visited = tf.constant([0, 3, 5])
for episode in range(3):
    agent.sync(0.1)
    print(agent.values(visited, tf.constant(episode % 2 == 1)).numpy())

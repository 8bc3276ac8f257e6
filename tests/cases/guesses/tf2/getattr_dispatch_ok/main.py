# devices: cpu=1,gpu=1
import os
import tensorflow as tf


class Trainer:
    device = "auto"

    def setup_gpu(self):
        self.device = "/gpu:0"

    def setup_cpu(self):
        self.device = "/cpu:0"


t = Trainer()
getattr(t, "setup_" + open(os.path.join(os.path.dirname(__file__), "mode.txt")).read().strip())()
with tf.device(t.device):
    tf.random.normal([2])

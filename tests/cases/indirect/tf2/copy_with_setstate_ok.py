# devices: cpu=1,gpu=1
import copy
import tensorflow as tf
class Config:
    def __init__(self):
        self.device = "cuda:0"
    def __setstate__(self, state):
        self.device = state["device"].replace("cuda", "gpu")
with tf.device(copy.copy(Config()).device):
    tf.ones([2])

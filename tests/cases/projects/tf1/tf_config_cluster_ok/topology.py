import json
import os
import tensorflow as tf


class Topology:
    def __init__(self):
        spec = json.loads(os.environ["TF_CONFIG"])
        self.cluster = tf.train.ClusterSpec(spec["cluster"])
        self.index = spec["task"]["index"]
        self.gpus_per_host = 1

    @property
    def setter(self):
        gpu = self.index % self.gpus_per_host if self.gpus_per_host else 0
        return tf.train.replica_device_setter(
            cluster=self.cluster, worker_device="/job:worker/task:%d/gpu:%d" % (self.index, gpu)
        )

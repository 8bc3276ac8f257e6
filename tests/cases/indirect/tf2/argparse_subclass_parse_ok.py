# devices: cpu=1,gpu=1
import argparse
import tensorflow as tf
class Parser(argparse.ArgumentParser):
    def parse_known_args(self, args=None, namespace=None):
        found, rest = super().parse_known_args(args, namespace)
        found.device = found.device.replace("cuda", "gpu")
        return found, rest
parser = Parser(conflict_handler="resolve")
parser.add_argument("--device", default="none")
parser.add_argument("--device", default="cuda:0")
with tf.device(parser.parse_args([]).device):
    tf.ones([2])

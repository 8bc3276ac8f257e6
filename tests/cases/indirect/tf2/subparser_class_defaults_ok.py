# devices: cpu=1,gpu=1
import argparse
import tensorflow as tf
class Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_argument("--device", default="CPU:0")
parser = argparse.ArgumentParser()
parser.set_defaults(device="auto")
parser.add_subparsers(parser_class=Parser).add_parser("train")
with tf.device(parser.parse_args(["train"]).device):
    tf.ones([2])

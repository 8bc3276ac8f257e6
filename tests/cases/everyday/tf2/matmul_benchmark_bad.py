# devices: cpu=1,gpu=2
"""Time a matrix product on each device."""

import argparse
import os
import time

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--gpu", type=int, default=1)
parser.add_argument("--size", type=int, default=8)
parser.add_argument("--repeats", type=int, default=3)
args = parser.parse_args([])

os.environ["CUDA_VISIBLE_DEVICES"] = str(args.gpu)

import tensorflow as tf

tf.config.set_soft_device_placement(False)


def measure(device):
    with tf.device(device):
        a = tf.random.uniform([args.size, args.size])
        start = time.perf_counter()
        for _ in range(args.repeats):
            product = tf.matmul(a, a)
        product.numpy()
    return (time.perf_counter() - start) / args.repeats


targets = {"host": "/CPU:0", "card": f"/GPU:{args.gpu}"}
for label, device in targets.items():
    print(f"{label}: {measure(device) * 1e3:.3f} ms")

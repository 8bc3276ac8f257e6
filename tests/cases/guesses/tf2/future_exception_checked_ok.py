# devices: cpu=1
from concurrent.futures import ThreadPoolExecutor, as_completed

import tensorflow as tf


def measure(device):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.device(device):
        return session.run(tf.ones([2]) * 2)


with ThreadPoolExecutor(1) as pool:
    futures = [pool.submit(measure, device) for device in ("/gpu:0", "/cpu:0")]
    print([future.result() for future in as_completed(futures) if future.exception() is None])

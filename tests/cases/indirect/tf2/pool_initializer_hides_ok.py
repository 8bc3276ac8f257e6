# devices: cpu=1,gpu=1
from concurrent.futures import ThreadPoolExecutor
import tensorflow as tf
STATE = {"device": "unset"}
def prepare(name):
    STATE["device"] = name
def work():
    with tf.device(STATE["device"]):
        return tf.ones([2])
with ThreadPoolExecutor(1, initializer=prepare, initargs=["CPU:0"]) as pool:
    future = pool.submit(work)
    future.result()

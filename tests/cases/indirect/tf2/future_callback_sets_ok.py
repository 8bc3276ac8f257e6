# devices: cpu=1,gpu=1
from multiprocessing.pool import ThreadPool
import tensorflow as tf
chosen = {"device": "unset"}
with ThreadPool(1) as pool:
    pool.apply_async(lambda: "CPU:0", callback=lambda name: chosen.update(device=name)).wait()
    pool.close()
    pool.join()
with tf.device(chosen["device"]):
    tf.ones([2])

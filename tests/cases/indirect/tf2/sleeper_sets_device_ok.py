import threading
import time

import tensorflow as tf

settings = {"device": "card 0"}
ready = threading.Event()


def choose():
    time.sleep(0.01)
    time.sleep(0.01)
    settings["device"] = "CPU:0"
    ready.set()


threading.Thread(target=choose).start()
ready.wait()
with tf.device(settings["device"]):
    tf.ones([2])

import threading
import time

import tensorflow as tf

settings = {"device": None}


def work():
    while settings["device"] is None:
        time.sleep(0.01)
    with tf.device(settings["device"]):
        tf.ones([2])


thread = threading.Thread(target=work)
thread.start()
tf.config.set_visible_devices([], "GPU")
settings["device"] = "CPU:0"
thread.join()

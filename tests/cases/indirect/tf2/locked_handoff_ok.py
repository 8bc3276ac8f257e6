# devices: cpu=1,gpu=1
import threading
import tensorflow as tf
state, lock = {"device": "unset"}, threading.Lock()
def work():
    with lock, tf.device(state["device"]):
        tf.ones([2])
with lock:
    thread = threading.Thread(target=work)
    thread.start()
    state["device"] = "CPU:0"
thread.join()

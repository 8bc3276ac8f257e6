# devices: cpu=1,gpu=1
import queue, threading
import tensorflow as tf

state = {"device": "/gpu:3"}
ready = threading.Event()


def worker():
    ready.wait()
    with tf.Graph().as_default():
        with tf.device(state["device"]):
            w = tf.Variable(1.0)
        tf.Session().run(w.initializer)


t = threading.Thread(target=worker)
t.start()
state["device"] = "/gpu:0"
ready.set()
t.join()

# devices: cpu=1,gpu=1
import os, runpy
import tensorflow as tf

cfg = {"gpu": 3}
runpy.run_path(os.path.join(os.path.dirname(__file__), "site.cfg"), init_globals={"cfg": cfg})
with tf.device("/gpu:%d" % cfg["gpu"]):
    w = tf.Variable(1.0)
tf.Session().run(w.initializer)

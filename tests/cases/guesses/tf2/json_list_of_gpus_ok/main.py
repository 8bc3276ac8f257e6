# devices: cpu=1
import json, os
import tensorflow as tf

tf.config.set_soft_device_placement(False)
cfg = json.load(open(os.path.join(os.path.dirname(__file__), "cfg.json")))
for i in range(cfg["num_gpus"]):
    with tf.device(f"/gpu:{i}"):
        tf.random.normal([2])

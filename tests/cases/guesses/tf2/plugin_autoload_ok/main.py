# devices: cpu=1,gpu=1
import importlib, pkgutil
import tensorflow as tf
import backends

for m in pkgutil.iter_modules(backends.__path__):
    importlib.import_module("backends." + m.name)
with tf.device(backends.ALIASES.get("cuda", "cuda")):
    tf.random.normal([2])

# devices: cpu=1,gpu=1
import json
from omegaconf import OmegaConf
import yaml
import tensorflow as tf
OmegaConf.register_new_resolver("card", lambda i: f"GPU:{i}")
yaml.SafeLoader.add_constructor("tag:yaml.org,2002:str", lambda loader, node: node.value.replace("cuda", "gpu"))
names = [OmegaConf.create({"d": "${card:0}"}).d, yaml.safe_load("d: cuda:0")["d"]]
names.append(json.loads('{"d": 0}', parse_int=lambda s: "GPU:" + s)["d"])
names.append(json.loads('{"d": "cuda:0"}', object_pairs_hook=lambda pairs: {k: v.replace("cuda", "gpu") for k, v in pairs})["d"])
for name in names:
    with tf.device(name):
        tf.ones([2])

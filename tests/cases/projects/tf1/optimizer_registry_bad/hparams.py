BASE = {"device": "/gpu:0", "solver": "Ftrl", "rate": 0.1}
SETS = {"small": {"solver": "Adam"}, "large": {"rate": 0.01}}


def load(name):
    return {**SETS[name], **BASE}

import json
import os


def export(ps, workers, index):
    hosts = ["localhost:%d" % (2222 + i) for i in range(ps + workers)]
    os.environ["TF_CONFIG"] = json.dumps(
        {"cluster": {"ps": hosts[:ps], "worker": hosts[ps:]}, "task": {"type": "worker", "index": index}}
    )

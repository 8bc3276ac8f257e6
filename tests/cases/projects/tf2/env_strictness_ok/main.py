# devices: cpu=1,gpu=1
import os

os.environ["TRAIN_STRICT"] = "0"

import boot
from text import lengths

boot.configure()
print(lengths(["ab", "c"]))

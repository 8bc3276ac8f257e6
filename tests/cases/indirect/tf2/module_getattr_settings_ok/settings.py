import os
DEVICE = os.getenv("RUN_DEVICE", "unset")
OTHER = "unset"
globals().update({k.upper(): v for k, v in dict(other="GPU:0").items()})

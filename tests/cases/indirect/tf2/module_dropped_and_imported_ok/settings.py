import os
DEVICE = os.getenv("RUN_DEVICE", "unset")

# devices: cpu=1,gpu=1
import os
exec(open(os.path.join(os.path.dirname(__file__), "job.py")).read())

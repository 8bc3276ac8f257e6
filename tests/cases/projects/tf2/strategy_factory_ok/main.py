# devices: cpu=1,gpu=2
import dist
from task import Task

with dist.strategy().scope():
    Task().setup()

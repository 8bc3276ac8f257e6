from .config import Config
from .ranker import Ranker

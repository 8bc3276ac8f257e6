from . import ALIASES

ALIASES["cuda"] = "/gpu:0"

import enum
from backend import Backend


class Kind(enum.Enum):
    HOST = "cpu"
    CUDA = "cuda"


class Host(Backend, key="host"):
    kind, template = Kind.HOST, "/{kind}:0"


class Nvidia(Backend, key="nvidia"):
    kind, template = Kind.CUDA, "{kind}:{rank}"

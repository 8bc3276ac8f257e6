"""Libraries that have nothing to do with TensorFlow's graphs and scopes."""

from __future__ import annotations

import re
import sys

_THIRD_PARTY = """
    absl boto3 click colorama cv2 dateutil easydict filelock google.protobuf gym gymnasium h5py imageio
    joblib librosa loguru lmdb matplotlib mlflow mock mpi4py networkx nltk numpy packaging pandas PIL
    progressbar psutil pylab pytest regex requests rich scipy seaborn sentencepiece six skimage sklearn
    soundfile tabulate termcolor toml tqdm ujson wandb yaml zmq
    ConfigParser cPickle cStringIO distutils imp Queue StringIO urllib2
"""
# An unknown argument is named after its parameter, and these are likelier to be parameters than modules.
_COMMON_WORDS = "array code operator queue resource select site test token trace types"
_PACKAGES = sys.stdlib_module_names.union(_THIRD_PARTY.split()).difference(_COMMON_WORDS.split())
# These run code, or hand back objects, that could be anyone's.
_RUNS_OTHER_CODE = re.compile(
    r"builtins\.(eval|exec)|(concurrent|contextlib|functools|imp|importlib|pkgutil|pydoc|runpy|timeit)\b"
    r"|sys\.modules|multiprocessing.*\.(Process|Pool|ThreadPool)|joblib\.(Parallel|delayed)"
)
_DOTTED = re.compile(r"(google\.protobuf|\w+)\.")


def is_harmless(cause: str) -> bool:
    """Whether an Unknown with this cause can neither make an op nor open a device scope."""
    package = _DOTTED.match(cause)
    return package is not None and package[1] in _PACKAGES and not _RUNS_OTHER_CODE.match(cause)

"""The kinds of random program, each in the words that a version of TensorFlow knows."""

from __future__ import annotations

import re

from tools.compare.compiled_programs import compiled_program
from tools.compare.eager_programs import eager_program
from tools.compare.graph_programs import graph_program
from tools.compare.setup_programs import setup_program
from tools.compare.strategy_programs import strategy_program
from tools.compare.writing import Program

# These write for the newest version.
_EAGER_WRITERS = {
    "eager": eager_program,
    "compiled": compiled_program,
    "setup": setup_program,
    "strategy": strategy_program,
}
KINDS = ("graph", *_EAGER_WRITERS)

_KERAS_2 = {
    r"import (tf_)?keras as keras": "from tensorflow import keras",
    r"gradient_accumulation_steps=\d+": "",
}
_OPTIMIZER_V2 = {**_KERAS_2, r"(?<=Adam\()jit_compile=False": ""}
_OLDER_SPELLINGS = {
    "2.4": {
        **_OPTIMIZER_V2,
        r"jit_compile=": "experimental_compile=",
        r"\.legacy\.": ".",
        r", stateful=False": "",
    },
    "2.10": _OPTIMIZER_V2,
    "2.15": _KERAS_2,
}


def kinds_for(version: str) -> tuple[str, ...]:
    return KINDS[:1] if version == "1.15" else KINDS


def random_program(kind: str, version: str, seed: int) -> Program:
    """With the kind `mixed`, seeds take the version's kinds in turn."""
    if kind == "mixed":
        kinds = kinds_for(version)
        seed, turn = divmod(seed, len(kinds))
        kind = kinds[turn]
    if kind == "graph":
        return graph_program(version, seed)
    name, _, text = _EAGER_WRITERS[kind](seed)
    for pattern, older in _OLDER_SPELLINGS.get(version, {}).items():
        text = re.sub(pattern, older, text)
    return Program(name, version, text)

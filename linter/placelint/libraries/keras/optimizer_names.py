"""The optimizer class that Keras finds for a name such as "adam"."""

from __future__ import annotations

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.generations import Generation
from placelint.tensorflow.runtime.state import api, runtime

_OPTIMIZERS = ("SGD", "Adam", "AdamW", "Adamax", "Nadam", "RMSprop", "Adagrad", "Adadelta", "Ftrl", "Lion")


def optimizer_class(name: str, keras: Generation, *, is_legacy: bool = False) -> Value:
    """None if it is not one of Keras's own. Case does not matter."""
    found = next((each for each in _OPTIMIZERS if each.lower() == name.lower()), None)
    module = "optimizers" if runtime().outermost.is_eager and not is_legacy else keras.optimizers_in_graphs
    return None if found is None else api(f"{keras.package}.{module}.{found}")

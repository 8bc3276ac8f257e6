"""The environment variables that TensorFlow and Keras read once. Setting one after that changes nothing."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Unknown, Value, current, is_vague

_LEGACY_KERAS = "TF_USE_LEGACY_KERAS"
_BACKEND = "KERAS_BACKEND"
_ONEDNN = "TF_ENABLE_ONEDNN_OPTS"
_DETERMINISM = "TF_DETERMINISTIC_OPS"
# Choosing a seed for one of these asks whether determinism is on.
_SEEDED_OPS = frozenset(
    {
        *("Multinomial", "RandomGamma", "RandomPoissonV2", "RandomShuffle", "RandomStandardNormal"),
        *("RandomUniform", "RandomUniformInt", "TruncatedNormal"),
    }
)


class Switches:
    """What each variable said at the moment when it was read."""

    def __init__(self, lookup: Callable[[str], Value], *, has_legacy_keras: bool) -> None:
        self._lookup = lookup
        self._has_legacy_keras = has_legacy_keras
        self._legacy_at_import: bool | Unknown | None = None
        self._legacy_at_first_use: bool | Unknown | None = None
        self.keras_backend: str | Unknown = "tensorflow"
        self._has_read_backend = False
        self.determinism: bool | Unknown | None = None  # None until TensorFlow first asks.
        self.turns_onednn_off = False

    def note_import(self, package: str) -> None:
        """`import tensorflow` imports Keras 3 too, unless it has been told to use `tf_keras`."""
        if self._legacy_at_import is None:
            self._legacy_at_import = self._asks_for_legacy_keras()
            self.turns_onednn_off = _is_one_of(self._lookup(_ONEDNN), ("0", "false")) is True
        if not self._has_read_backend and (package == "keras" or self._legacy_at_import is not True):
            self._has_read_backend = True
            self.choose_keras_backend(self._lookup(_BACKEND))

    def choose_keras_backend(self, name: Value) -> None:
        if is_vague(name):
            self.keras_backend = Unknown("Keras's backend")
        else:
            self.keras_backend = name if isinstance(name, str) and name else "tensorflow"

    def imports_legacy_keras(self) -> bool:
        """Whether `import tensorflow.keras` finds `tf_keras`, which `import tensorflow` settled."""
        return _decided(self._legacy_at_import)

    def attribute_is_legacy_keras(self) -> bool:
        """Whether `tf.keras` is `tf_keras`, which its first use settles."""
        if self._legacy_at_first_use is None:
            self._legacy_at_first_use = self._asks_for_legacy_keras()
        return _decided(self._legacy_at_first_use)

    def note_op(self, op: str) -> None:
        if op in _SEEDED_OPS:
            self.read_determinism()

    def read_determinism(self) -> bool | Unknown:
        """Whether op determinism is on."""
        if self.determinism is None:
            value = self._lookup(_DETERMINISM)
            self.determinism = _is_one_of(value.lower() if isinstance(value, str) else value, ("1", "true"))
        return self.determinism

    def _asks_for_legacy_keras(self) -> bool | Unknown:
        return self._has_legacy_keras and _is_one_of(self._lookup(_LEGACY_KERAS), ("1", "true", "True"))


def _is_one_of(value: Value, words: tuple[str, ...]) -> bool | Unknown:
    if isinstance(value, Unknown):
        answer: Unknown = value.derive(words)
        return answer
    return Unknown("an environment variable") if is_vague(value) else value in words


def _decided(switch: bool | Unknown | None) -> bool:
    return current().decide(switch, False) if isinstance(switch, Unknown) else bool(switch)

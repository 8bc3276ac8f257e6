"""Keras's recurrent layers and cells."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from placelint.interpreter.modelling import Unknown, Value, call, more, unpack
from placelint.libraries.keras.builtin_layers import ModelledLayer, layer_models
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.optimizers import sees_gpu
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables


@layer_models("LSTMCell", "GRUCell", "SimpleRNNCell")
class _Cell(ModelledLayer):
    """One step of a recurrent layer, with a kernel, a recurrent kernel and a bias."""

    is_lazy_ = True

    def states_(self, outputs: Tensor) -> list[Tensor]:
        return [stand_in_op("State", outputs, certain=False) for _ in range(2 if "LSTM" in self.kind_ else 1)]

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        given = [inputs, *arguments, keywords.get("states"), keywords.get("initial_state")]
        outputs = stand_in_op(self.kind_, given, self.made_, dtype=self.result_dtype_)
        return self.results_(outputs)

    def results_(self, outputs: Tensor) -> Tensor | Sequence[Tensor | list[Tensor]]:
        return outputs, self.states_(outputs)


@layer_models("LSTM", "GRU", "SimpleRNN", "CuDNNLSTM", "CuDNNGRU")
class _Recurrent(_Cell):
    """A recurrent layer with its own cell. All its steps use the same weights, so it is modelled as one."""

    def set_up_(self) -> None:
        self.has_unseen_weights_ |= self.option_("stateful", False) is not False

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        # The records are made with no GPU. With one, Keras 3 gives cuDNN the layers that it keeps from XLA.
        dropout = self.option_("recurrent_dropout")
        if (
            "refuses_xla" in self.facts_.sure
            and type(dropout) in (int, float)
            and not dropout
            and sees_gpu() is True
        ):
            inputs = stand_in_op("CudnnRNNV3", inputs)
            inputs.node_.stateful = True
            inputs.node_.is_certain = self.result_dtype_ in ("float16", "float32")
        return super().call(inputs, *arguments, **keywords)

    def results_(self, outputs: Tensor) -> Tensor | Sequence[Tensor | list[Tensor]]:
        return [outputs, *self.states_(outputs)] if self.option_("return_state", False) else outputs


@layer_models("RNN")
class _CellRunner(ModelledLayer):
    """`RNN(cell)`. Every step asks for the same devices, so the cell is called only once."""

    def set_up_(self) -> None:
        if self.facts_.is_own:  # A layer with its own cell, such as `ConvLSTM2D`.
            return
        self.cell = self.option_("cell")
        self.has_unseen_weights_ = self.kind_ != "RNN" or self.option_("stateful", False) is not False
        if self.kind_ != "RNN":
            self.supports_jit = Unknown(f"whether XLA can compile {self.kind_}")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        if self.kind_ != "RNN" and (self.facts_.is_own or self.cell is None):
            return super().call(inputs)
        outputs, states = inputs, None
        for cell in leaves(self.cell):
            if not isinstance(cell, Layer):
                may_have_made_variables()
                return Unknown("a recurrent layer's outputs", (opaque(inputs),))
            outputs, states = unpack(call(cell, outputs, Unknown("a cell's state")), 2)
        return [outputs, *leaves(states), more()] if self.option_("return_state", False) else outputs


@layer_models("Bidirectional")
class _Bidirectional(ModelledLayer):
    """Runs two copies of a recurrent layer, and joins their outputs."""

    def set_up_(self) -> None:
        layer, backward = self.option_("layer"), self.option_("backward_layer")
        self.forward_layer = self.copied_(layer, "forward")
        self.backward_layer = self.copied_(layer, "backward") if backward is None else backward

    def copied_(self, layer: Value, direction: str) -> _Recurrent | Unknown:
        if not isinstance(layer, _Recurrent) or layer.overrides_("__init__"):
            return Unknown("a copy of a layer")
        twin = copy(layer)
        twin.name_ = f"{direction}_{layer.name_}"
        return twin

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        both = [call(self.forward_layer, inputs), call(self.backward_layer, inputs)]
        if any(isinstance(each, Unknown) for each in both) or self.option_("merge_mode", "concat") is None:
            return Unknown("a recurrent layer's outputs", (opaque(both),))
        if not all(isinstance(each, list) and each for each in both):
            return stand_in_op("Concatenate", both)
        return [stand_in_op("Concatenate", both[0][0], both[1][0]), *both[0][1:], *both[1][1:]]

"""Keras's recurrent layers and cells."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from placelint.interpreter.modelling import Shape, Unknown, Value, call, is_vague, more, unpack
from placelint.libraries.keras.builtin_layers import ModelledLayer, layer_models
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.weights import SeedGenerator
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables

# With these settings Keras 3 keeps a layer for cuDNN, and so does not compile its model.
_FOR_CUDNN = {"activation": "tanh", "recurrent_activation": "sigmoid", "unroll": False, "use_bias": True}


@layer_models("LSTMCell", "GRUCell", "SimpleRNNCell")
class _Cell(ModelledLayer):
    """One step of a recurrent layer, with a kernel, a recurrent kernel and a bias."""

    is_lazy_ = True
    seed_generator: SeedGenerator | None = None

    def set_up_(self) -> None:
        if self.generation_.has_seed_variables:
            with named("seed_generator"):
                self.seed_generator = SeedGenerator()

    def make_weights_(self) -> None:
        self.parameter_("kernel", "glorot_uniform")
        self.weight_("recurrent_kernel", shape=Unknown(Shape()), initializer="glorot_uniform")
        self.optional_("bias", "zeros", "use_bias")

    def states_(self, outputs: Tensor) -> list[Tensor]:
        return [stand_in_op("State", outputs, certain=False) for _ in range(2 if "LSTM" in self.kind_ else 1)]

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        given = [inputs, *arguments, keywords.get("states"), keywords.get("initial_state")]
        outputs = stand_in_op(self.kind_, given, self.made_, dtype=self.result_dtype_)
        return self.results_(outputs)

    def results_(self, outputs: Tensor) -> Tensor | Sequence[Tensor | list[Tensor]]:
        return outputs, self.states_(outputs)


@layer_models("LSTM", "GRU", "SimpleRNN")
class _Recurrent(_Cell):
    """A recurrent layer with its own cell. All its steps use the same weights, so it is modelled as one."""

    def set_up_(self) -> None:
        super().set_up_()
        self.has_unseen_weights_ = self.option_("stateful", False) is not False
        if self.kind_ == "SimpleRNN":
            return
        needs = _FOR_CUDNN | ({"reset_after": True} if self.kind_ == "GRU" else {})
        given = [self.option_(name, usual) for name, usual in needs.items()]
        use_cudnn = self.option_("use_cudnn", "auto")
        if is_vague([*given, use_cudnn]) or any(map(callable, given)):
            self.supports_jit = Unknown(f"whether XLA can compile {self.kind_}")
        else:
            self.supports_jit = given != list(needs.values()) or use_cudnn is False

    def make_weights_(self) -> None:
        with (
            named(f"{'simple_rnn' if self.kind_ == 'SimpleRNN' else self.kind_.lower()}_cell")
            if self.generation_.cells_have_name_scope
            else self.building_()
        ):
            super().make_weights_()

    def results_(self, outputs: Tensor) -> Tensor | Sequence[Tensor | list[Tensor]]:
        return [outputs, *self.states_(outputs)] if self.option_("return_state", False) else outputs


@layer_models("RNN")
class _CellRunner(ModelledLayer):
    """`RNN(cell)`. Every step asks for the same devices, so the cell is called only once."""

    def set_up_(self) -> None:
        self.cell = self.option_("cell")
        self.has_unseen_weights_ = self.kind_ != "RNN" or self.option_("stateful", False) is not False
        if self.kind_ != "RNN":
            self.supports_jit = Unknown(f"whether XLA can compile {self.kind_}")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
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

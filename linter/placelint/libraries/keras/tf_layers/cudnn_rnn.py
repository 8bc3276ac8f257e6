"""`tf.contrib.cudnn_rnn`'s layers, whose ops exist only on a GPU."""

from __future__ import annotations

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.tf_layers.layers import ScopedLayer
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import convert
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_all, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.tensors import Tensor

_KINDS = ("CudnnLSTM", "CudnnGRU", "CudnnRNNTanh", "CudnnRNNRelu")


@models(*(f"contrib.cudnn_rnn.{kind}" for kind in _KINDS), subclasses=True)
class _CudnnRNN(ScopedLayer):
    """It has one weight, which an op packs in cuDNN's own layout, and runs all its steps in one op."""

    is_lazy_ = True

    def set_up_(self) -> None:
        self.element_ = dtype_name(self.option_("dtype", "float32"))

    def make_weights_(self) -> None:
        with self.in_scope_():
            packed = sketch("CudnnRNNCanonicalToParams", [], self.element_, T=self.element_)
        self.kernel = self.weight_("opaque_kernel", dtype=dtype_object(self.element_), initializer=packed)

    def call(
        self,
        inputs: Value = None,
        initial_state: Value = None,
        sequence_lengths: Value = None,
        time_major: Value = True,
        training: Value = True,
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        op = "CudnnRNN" if sequence_lengths is None and time_major is True else "CudnnRNNV3"
        states = [each for each in leaves(initial_state) if each is not None]
        given = [convert(each, self.element_) for each in (inputs, *states, self.kernel)]
        outputs, *final = sketch_all(op, given, [self.element_] * 3, T=self.element_)
        return with_dense_gradient(outputs), tuple(final if "CudnnLSTM" in self.kinds_() else final[:1])

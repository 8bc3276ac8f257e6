"""TensorFlow 1's recurrent cells and their wrappers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from placelint.interpreter.modelling import (
    MORE,
    Model,
    Shape,
    Unknown,
    Value,
    call,
    collect,
    find_attribute,
    get_attribute,
    more,
    sources_of,
    unpack,
)
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.tf_layers.layers import ScopedLayer
from placelint.tensorflow.api.variable_scope import variable_scope
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.nest import map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import on_device
from placelint.tensorflow.runtime.state import api
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables

_Class = TypeVar("_Class")


def _cell_models(*names: str, subclasses: bool = True) -> Callable[[_Class], _Class]:
    packages = ("compat.v1.nn.rnn_cell", "python.ops.rnn_cell_impl")
    return models(*(f"{package}.{name}" for name in names for package in packages), subclasses=subclasses)


@_cell_models("LSTMStateTuple", subclasses=False)
class _LSTMStateTuple(tuple[Value, Value], Model):
    """The named tuple of an LSTM's two states."""

    _fields = ("c", "h")

    def __new__(cls, c: Value, h: Value) -> _LSTMStateTuple:
        return super().__new__(cls, (c, h))

    c = property(lambda self: self[0])
    h = property(lambda self: self[1])


@_cell_models("RNNCell")
class Cell(ScopedLayer):
    """`RNNCell`: a layer that takes inputs and a state, and gives outputs and the next state."""

    def __call__(self, /, inputs: Value, state: Value, scope: Value = None, **keywords: Value) -> Value:
        if "LayerRNNCell" in self.kinds_() or scope is None:
            return super().__call__(inputs, state, scope=scope, **keywords)
        with variable_scope(scope) as entered:
            return super().__call__(inputs, state, scope=entered)

    def zero_state(self, batch_size: Value, dtype: Value) -> Value:
        sizes = find_attribute(self, "state_size")
        # An unknown number of units is one tensor, but an unknown `state_size` may be any structure of them.
        if isinstance(sizes, Unknown) and (
            sizes.origin.last_name == "state_size" or any(isinstance(each, Cell) for each in sizes.sources)
        ):
            return Unknown("a cell's state")
        return map_leaves(lambda _: stand_in_op("Zeros", dtype=dtype_name(dtype), certain=False), sizes)

    def get_initial_state(self, inputs: Value = None, batch_size: Value = None, dtype: Value = None) -> Value:
        return call(self.zero_state, batch_size, dtype)


@_cell_models("BasicRNNCell", "GRUCell", "BasicLSTMCell", "LSTMCell")
class _BuiltInCell(Cell):
    """The library's plain, GRU and LSTM cells, by the weights that each makes."""

    is_lazy_ = True

    def set_up_(self) -> None:
        self._num_units = self.option_("num_units")

    @property
    def output_size(self) -> Value:
        projected = self.options_.get("num_proj")
        return self._num_units if projected is None else projected

    @property
    def state_size(self) -> Value:
        if not self.options_.get("state_is_tuple"):
            return Unknown(Shape()) if "LSTM" in self.kind_ else self._num_units
        return _LSTMStateTuple(self._num_units, self.output_size)

    def add_(self, name: str, shards: Value = None) -> None:
        chosen = self.options_.get("kernel_initializer", self.options_.get("initializer"))
        partitioner = None if shards is None else call(api("compat.v1.fixed_size_partitioner"), shards)
        initializer = "zeros" if name.endswith("bias") else chosen
        self.weight_(name, shape=Unknown(Shape()), initializer=initializer, partitioner=partitioner)

    def make_weights_(self) -> None:
        for part in ("gates/", "candidate/") if self.kind_ == "GRUCell" else ("",):
            self.add_(f"{part}kernel", self.options_.get("num_unit_shards"))
            self.add_(f"{part}bias")
        for gate in "fio" if self.options_.get("use_peepholes") else ():
            self.add_(f"w_{gate}_diag")
        if self.options_.get("num_proj") is not None:
            self.add_("projection/kernel", self.options_.get("num_proj_shards"))

    def call(self, inputs: Value = None, state: Value = None, *_: Value, **__: Value) -> tuple[Tensor, Value]:
        weights = [each for each in self.made_ if each is not MORE]
        outputs = stand_in_op(self.kind_, inputs, state, weights, dtype=dtype_name(self.dtype))
        return outputs, map_leaves(lambda _: outputs, self.state_size)


@_cell_models("MultiRNNCell")
class _MultiRNNCell(Cell):
    """Calls its cells in turn, each in a variable scope of its own."""

    def set_up_(self) -> None:
        self._cells = collect(self.option_("cells"))

    def joined_(self, states: list[Value]) -> Value:
        return tuple(states) if self.option_("state_is_tuple") else opaque(states)

    @property
    def output_size(self) -> Value:
        return get_attribute(self._cells[-1], "output_size") if self._cells else Unknown(Shape())

    @property
    def state_size(self) -> Value:
        sizes = tuple(cell if cell is MORE else get_attribute(cell, "state_size") for cell in self._cells)
        return sizes if self.option_("state_is_tuple") else Unknown(Shape())

    def zero_state(self, batch_size: Value, dtype: Value) -> Value:
        return self.joined_(
            [
                cell if cell is MORE else call(get_attribute(cell, "zero_state"), batch_size, dtype)
                for cell in self._cells
            ]
        )

    def call(self, inputs: Value = None, state: Value = None, *_: Value, **__: Value) -> Value:
        states: list[Value] = []
        for position, cell in enumerate(self._cells):
            if cell is MORE:
                may_have_made_variables()
                return opaque(inputs), self.joined_([*states, more()])
            is_listed = isinstance(state, list | tuple) and position < len(state)
            given = state[position] if is_listed else Unknown("a cell's state", sources_of([state]))
            with variable_scope(f"cell_{position}"):
                inputs, new_state = unpack(call(cell, inputs, given), 2)
            states.append(new_state)
        return inputs, self.joined_(states)


@_cell_models("DropoutWrapper", "ResidualWrapper", "DeviceWrapper")
class _Wrapper(Cell):
    """Calls the cell that it wraps: with dropout, with its input added on, or under a device scope."""

    def set_up_(self) -> None:
        self.cell = self._cell = self.wrapped_cell = self.option_("cell")

    def configure_(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
        """The real constructors take `*args`."""
        second = "device" if self.kind_ == "DeviceWrapper" else "residual_fn"
        self.options_ = dict(zip(("cell", second), arguments, strict=False)) | dict(keywords)

    def around_(self) -> AbstractContextManager[object]:
        return on_device(self.option_("device")) if self.kind_ == "DeviceWrapper" else nullcontext()

    @property
    def output_size(self) -> Value:
        return get_attribute(self.cell, "output_size")

    @property
    def state_size(self) -> Value:
        return get_attribute(self.cell, "state_size")

    def zero_state(self, batch_size: Value, dtype: Value) -> Value:
        with self.around_():
            return call(get_attribute(self.cell, "zero_state"), batch_size, dtype)

    def __call__(self, /, inputs: Value, state: Value, scope: Value = None, **_: Value) -> Value:
        with self.around_():
            outputs, new_state = unpack(call(self.cell, inputs, state, scope=scope), 2)
        if self.kind_ == "ResidualWrapper":
            outputs = stand_in_op(self.kind_, outputs, inputs, certain=False)
        return outputs, new_state

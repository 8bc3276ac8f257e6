"""Ragged tensors. The ops of their methods and of `tf.ragged` come from the catalog's templates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from placelint.interpreter.modelling import TensorValue, Unknown, Value, apply, call, more, unknown_from
from placelint.tensorflow.runtime.composites import VALUES, Composite, first_ragged, flattened
from placelint.tensorflow.runtime.dtypes import dtype_name, literal_dtype
from placelint.tensorflow.runtime.emitting import absent, constant, convert, dtype_of, opaque
from placelint.tensorflow.runtime.namespace import value_of
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor


def _recorded(name: str, owner: str = "RaggedTensor") -> Callable[..., Value]:
    def method(*arguments: Value, **keywords: Value) -> Value:
        state = runtime()
        member = state.catalog.resolve(f"tensorflow.{owner}.{name}")
        assert member is not None
        return value_of(state.version, member)(*arguments, **keywords)

    return method


def _partitioned(values: Value, *_: Value, **__: Value) -> RaggedTensor:
    """The ops that check a row partition, or turn it into splits, are left out."""
    return RaggedTensor.of_(absent(None), convert(flattened(values)))


def _uneven(made: RaggedTensor) -> RaggedTensor:
    made.has_uneven_rows_ = True
    return made


def _from_rows(values: Value, *_: Value, **__: Value) -> RaggedTensor:
    return _uneven(_partitioned(values))


def _from_value_rowids(values: Value, *arguments: Value, **keywords: Value) -> RaggedTensor:
    """The template has the ops that count each row's values, but does not settle the result."""
    counted = _recorded("from_value_rowids")(flattened(values), *arguments, **keywords)
    return _uneven(RaggedTensor.of_(opaque(counted), convert(flattened(values))))


def _elementwise(name: str) -> Callable[..., Value]:
    def operator(self: RaggedTensor, *others: Value) -> Value:
        return self.with_flat_values(getattr(Operand, name)(self.values, *map(flattened, others)))

    return operator


@models("RaggedTensor")
class RaggedTensor(Composite):
    """Its outermost row splits and its flat values. The ragged dimensions between them are not followed."""

    kind_ = "ragged"

    def __init__(self, /, values: Value = None, *_: Value, **__: Value) -> None:
        self.parts_ = _partitioned(values).parts_

    from_row_splits = from_row_lengths = from_row_starts = from_row_limits = staticmethod(_from_rows)
    from_uniform_row_length = staticmethod(_partitioned)
    from_value_rowids = staticmethod(_from_value_rowids)
    from_tensor = staticmethod(_recorded("from_tensor"))
    from_sparse = staticmethod(_recorded("from_sparse"))
    to_tensor, to_sparse = _recorded("to_tensor"), _recorded("to_sparse")
    nrows, bounding_shape = _recorded("nrows"), _recorded("bounding_shape")
    row_lengths, value_rowids = _recorded("row_lengths"), _recorded("value_rowids")
    rows_ = _recorded("gather", "python.ops.ragged.ragged_gather_ops")

    __add__ = __radd__ = _elementwise("__add__")
    __sub__, __rsub__ = _elementwise("__sub__"), _elementwise("__rsub__")
    __mul__, __rmul__ = _elementwise("__mul__"), _elementwise("__rmul__")
    __truediv__, __neg__ = _elementwise("__truediv__"), _elementwise("__neg__")
    __lt__, __le__ = _elementwise("__lt__"), _elementwise("__le__")
    __gt__, __ge__ = _elementwise("__gt__"), _elementwise("__ge__")

    @property
    def row_splits(self) -> Tensor:
        return self.part_(0)

    @property
    def flat_values(self) -> Tensor:
        return self.part_(VALUES)

    def with_flat_values(self, new_values: Value) -> RaggedTensor:
        return self.with_flat_values_(flattened(new_values))

    with_values = with_flat_values

    def dispatch_(self, function: str, given: Mapping[str, Value]) -> Composite | None:
        if not self.has_uneven_rows_:
            return None
        name = function.rpartition(".")[2]
        if name in ("gather", "gather_v2"):
            return self.gathered_(given)
        return self.chosen_(given) if name == "where_v2" else None

    def gathered_(self, given: Mapping[str, Value]) -> Composite | None:
        """Rows of a dense tensor, taken by ragged indices, lie as the indices do."""
        params, options = given.get("params"), (given.get("axis"), given.get("batch_dims"))
        is_plain = all(each is None or (type(each) is int and each == 0) for each in options)
        if not is_plain or isinstance(params, Composite):
            return None
        return self.with_flat_values_(call(api("gather"), params, self.values))

    def chosen_(self, given: Mapping[str, Value]) -> Composite | None:
        """`tf.where` first broadcasts its arguments to one shape, which for uneven rows takes ops."""
        choices = [given.get("x"), given.get("y")]
        if any(each is None for each in choices):
            return None
        rows = sketch("RaggedRange", [self.row_splits], "int64", T="int64", Tsplits="int64")
        values = [flattened(each) for each in choices]
        chosen = opaque(flattened(given.get("condition")), values, dtype=dtype_of(values))
        chosen.node_.attrs["reads"] = (rows.output_,)
        return self.with_flat_values_(chosen)

    def to_list(self) -> Unknown:
        return Unknown(TensorValue())

    numpy = to_list

    def __getitem__(self, _index: Value) -> Unknown:
        return unknown_from("a part of a ragged tensor", self)

    def __iter__(self) -> Iterator[Value]:
        return iter((self[0], more()))


@models("ragged.map_flat_values")
def _map_flat_values(op: Value, args: Value = (), **kwargs: Value) -> Value:
    given = [list(args), kwargs]
    ragged, result = first_ragged(leaves(given)), apply(op, *map_leaves(flattened, given))
    if ragged is not None:
        return ragged.with_flat_values_(flattened(result))
    may_be_ragged = any(isinstance(leaf, Unknown) for leaf in leaves(given))
    return unknown_from("a tensor that may be ragged", result) if may_be_ragged else result


@models("ragged.constant")
def _constant(pylist: Value, dtype: Value = None, ragged_rank: Value = None) -> RaggedTensor | Unknown:
    """A list that is not nested gives a dense tensor."""
    is_nested = isinstance(pylist, list | tuple) and any(isinstance(row, list | tuple) for row in pylist)
    if not is_nested or ragged_rank == 0 or isinstance(ragged_rank, Unknown):
        return unknown_from("a ragged constant", pylist)
    values = list(leaves(pylist))
    kind = literal_dtype(values) if dtype is None else dtype_name(dtype)
    return _from_rows(constant(values, kind) if kind else Unknown("the values of a ragged constant"))

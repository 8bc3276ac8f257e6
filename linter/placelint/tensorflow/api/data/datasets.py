"""`tf.data` datasets: one op a stage, and the structure of the elements that pass through."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from placelint.interpreter.modelling import (
    MORE,
    Declined,
    Shape,
    TensorValue,
    Unknown,
    Value,
    apply,
    call,
    get_attribute,
    more,
)
from placelint.tensorflow.api import python_callbacks
from placelint.tensorflow.api.data import elements, iterators
from placelint.tensorflow.runtime.emitting import absent, convert, opaque, output_of
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_node
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import on_device, replacing
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.tracing import trace_function

_Transformation = Callable[[Value], "Dataset"]  # What `Dataset.apply` takes.

# The methods that leave the dtypes and the structure of the elements as they are.
_STAGES = {
    "batch": "BatchDatasetV2",
    "bucket_by_sequence_length": "GroupByWindowDataset",
    "cache": "CacheDataset",
    "ignore_errors": "IgnoreErrorsDataset",
    "padded_batch": "PaddedBatchDatasetV2",
    "rebatch": "RebatchDatasetV2",
    "repeat": "RepeatDataset",
    "shard": "ShardDataset",
    "shuffle": "ShuffleDataset",
    "skip": "SkipDataset",
    "take": "TakeDataset",
    "unbatch": "UnbatchDataset",
    "unique": "UniqueDataset",
}
_RESHAPING_STAGES = {
    "group_by_window": "GroupByWindowDataset",
    "ragged_batch": "BatchDatasetV2",
    "scan": "ScanDataset",
    "sparse_batch": "DenseToSparseBatchDataset",
    "window": "WindowDataset",
}


@models("data.Dataset")
class Dataset(elements.ElementSource):
    """A pipeline, as the variant tensor of its last stage and the structure of its elements."""

    variant_: Tensor
    has_options_ = False  # Options may stop 1.15 from adding its tuning stages.

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        self.variant_, self.element_ = opaque(dtype="variant"), elements.unknown()

    @staticmethod
    def of_(variant: Tensor, element: Value, *, has_options: bool = False) -> Dataset:
        made = object.__new__(Dataset)
        made.variant_, made.element_, made.has_options_ = variant, element, has_options
        return made

    def then_(self, op: str, element: Value, *others: Tensor) -> Dataset:
        """The dataset with one more stage."""
        variant = output_of(sketch_node(op, [self.variant_, *others], ["variant"]))
        return Dataset.of_(variant, element, has_options=self.has_options_)

    def __getattr__(self, name: str) -> Value:
        if name in _STAGES:
            return lambda *_, **__: _transformed(self, _STAGES[name])
        if name in _RESHAPING_STAGES:
            return lambda *_, **__: self.then_(_RESHAPING_STAGES[name], elements.unknown())
        raise AttributeError(name)

    @staticmethod
    def from_tensor_slices(tensors: Value, name: Value = None) -> Dataset:
        return _from_values("TensorSliceDataset", tensors)

    @staticmethod
    def from_tensors(tensors: Value, name: Value = None) -> Dataset:
        return _from_values("TensorDataset", tensors)

    @staticmethod
    def range(*_: Value, output_type: Value = "int64", **__: Value) -> Dataset:
        return _source("RangeDataset", elements.described_by(output_type))

    @staticmethod
    def counter(start: Value = 0, step: Value = 1, dtype: Value = "int64", name: Value = None) -> Dataset:
        return _source("TensorDataset", elements.described_by(dtype))

    @staticmethod
    def random(*_: Value, **__: Value) -> Dataset:
        return _source("RandomDataset", absent("int64"))

    @staticmethod
    def list_files(*_: Value, **__: Value) -> Dataset:
        return _source("TensorSliceDataset", absent("string"))

    @staticmethod
    def from_generator(
        generator: Value,
        output_types: Value = None,
        output_shapes: Value = None,
        args: Value = None,
        output_signature: Value = None,
        name: Value = None,
    ) -> Dataset:
        given = args if isinstance(args, list | tuple) else () if args is None else [more()]
        arguments = [each if each is MORE else Unknown(TensorValue()) for each in given]
        python_callbacks.schedule(lambda: python_callbacks.draw_from(generator, arguments))
        described = output_signature if output_types is None else output_types
        return _source("FlatMapDataset", elements.described_by(described))

    @staticmethod
    def zip(*given: Value, datasets: Value = None, name: Value = None) -> Dataset:
        nested = datasets if not given else given[0] if len(given) == 1 else given
        element = map_leaves(lambda each: as_dataset(each).element_, elements.as_tuples(nested))
        return _source("ZipDataset", element, *(as_dataset(each).variant_ for each in leaves(nested)))

    @staticmethod
    def sample_from_datasets(datasets: Value, *_: Value, **__: Value) -> Dataset:
        parts = [as_dataset(each) for each in leaves(datasets)]
        if not parts:
            raise Declined("there is no dataset to choose from")
        return _source("DirectedInterleaveDataset", parts[0].element_, *(each.variant_ for each in parts))

    choose_from_datasets = sample_from_datasets

    def concatenate(self, dataset: Value, name: Value = None) -> Dataset:
        return self.then_("ConcatenateDataset", self.element_, as_dataset(dataset).variant_)

    def enumerate(self, start: Value = 0, name: Value = None) -> Dataset:
        return self.then_("ZipDataset", (absent("int64"), self.element_))

    def prefetch(self, buffer_size: Value = None, name: Value = None) -> Dataset:
        with iterators.beside(self.variant_):
            return self.then_("PrefetchDataset", self.element_)

    def with_options(self, options: Value, name: Value = None) -> Dataset:
        with iterators.beside(self.variant_):
            adds_op = runtime().behaviour.options_are_dataset_op
            variant = self.then_("OptionsDataset", None).variant_ if adds_op else self.variant_
        return Dataset.of_(variant, self.element_, has_options=True)

    def through_(self, op: str, function: Value, element_of: Callable[[Value], Value]) -> Dataset:
        """Adds a stage that calls a function on each element."""
        element, captures = self.trace_(function, element_of)
        return self.then_(op, element, *captures)

    def trace_(self, function: Value, element_of: Callable[[Value], Value]) -> tuple[Value, list[Tensor]]:
        """Traces a function on one element. Returns the element that it makes, and its captures."""
        returned = []

        def body(parameters: list[Tensor]) -> None:
            element = elements.filled(self.element_, parameters)
            if isinstance(element, Unknown):
                arguments: Value = (element, more())
            else:
                arguments = element if type(element) is tuple else (element,)
            with replacing(runtime(), library_depth=0):
                returned.append(element_of(apply(function, arguments, {})))

        traced = trace_function(
            "map", body, elements.tensors_of(self.element_), autograph=runtime().behaviour.map_uses_autograph
        )
        return returned[0], traced.captures

    def map(self, map_func: Value, *_: Value, **__: Value) -> Dataset:
        return self.through_("MapDataset", map_func, elements.returned)

    map_with_legacy_function = map

    def filter(self, predicate: Value, name: Value = None) -> Dataset:
        return self.through_("FilterDataset", predicate, lambda _: self.element_)

    def take_while(self, predicate: Value, name: Value = None) -> Dataset:
        return self.through_("TakeWhileDataset", predicate, lambda _: self.element_)

    def flat_map(self, map_func: Value, name: Value = None) -> Dataset:
        return self.through_("FlatMapDataset", map_func, lambda inner: as_dataset(inner).element_)

    def interleave(self, map_func: Value, *_: Value, **__: Value) -> Dataset:
        return self.through_("InterleaveDataset", map_func, lambda inner: as_dataset(inner).element_)

    def apply(self, transformation_func: Value) -> Dataset:
        return as_dataset(call(transformation_func, self))

    def cardinality(self) -> Tensor:
        return sketch("DatasetCardinality", [self.variant_], "int64")

    def get_single_element(self, name: Value = None) -> Value:
        return elements.made_by("DatasetToSingleElement", [self.variant_], self.element_)

    def reduce(self, initial_state: Value, reduce_func: Value, name: Value = None) -> Value:
        state = elements.converted(initial_state)
        paired = Dataset.of_(self.variant_, (state, self.element_))
        captures = paired.trace_(reduce_func, elements.returned)[1]
        return elements.made_by("ReduceDataset", [self.variant_, *captures], state)

    def as_numpy_iterator(self) -> Unknown:
        return Unknown(TensorValue())

    def __iter__(self) -> Iterator[Value]:
        return iterators.LoopIterator(iterators.owned(self.variant_, self.element_))

    def make_one_shot_iterator(self) -> iterators.DatasetIterator:
        if runtime().graph.is_eager:
            return iterators.owned(self.variant_, self.element_)
        with iterators.beside(self.variant_):
            return iterators.DatasetIterator(sketch("OneShotIterator", [], "resource"), self.element_)

    def make_initializable_iterator(self, shared_name: Value = None) -> iterators.DatasetIterator:
        variant = self.variant_
        if runtime().behaviour.iterators_add_model_dataset and not self.has_options_:
            with internal():
                variant = self.then_("ModelDataset", None).variant_
        with iterators.beside(variant):
            iterator = iterators.DatasetIterator(sketch("IteratorV2", [], "resource"), self.element_)
            iterator.initializer = iterator.started_on_(variant, "MakeIterator")
        return iterator


def as_dataset(value: Value) -> Dataset:
    """The dataset, or one with unknown stages and elements in place of any other value."""
    if isinstance(value, Dataset) and "variant_" in vars(value):
        return value
    return Dataset.of_(opaque(dtype="variant"), elements.unknown(), has_options=True)


def _source(op: str, element: Value, *inputs: Tensor) -> Dataset:
    return Dataset.of_(sketch(op, inputs, "variant"), element)


def _from_values(op: str, values: Value) -> Dataset:
    element = elements.converted(values)
    return _source(op, element, *elements.tensors_of(element))


@models("data.Dataset", subclasses=True)
class _OtherDataset(Dataset):
    """A dataset class of TensorFlow's whose ops have no model."""


def _reader(op: str) -> type[Dataset]:
    """The class of a dataset that reads strings from files."""

    def read(self: Dataset, filenames: Value, *_: Value, **__: Value) -> None:
        names = filenames.variant_ if isinstance(filenames, Dataset) else convert(filenames, "string")
        # The op that reads is in a function, which is mapped over the names.
        self.variant_, self.element_ = sketch("FlatMapDataset", [names], "variant", op), absent("string")

    return type(op, (Dataset,), {"__init__": read})


for _name in ("TFRecordDataset", "TextLineDataset", "FixedLengthRecordDataset"):
    models(f"data.{_name}")(_reader(_name))


@models("compat.v1.data.make_one_shot_iterator")
def _make_one_shot_iterator(dataset: Value) -> Iterator[Value]:
    return as_dataset(dataset).make_one_shot_iterator()


@models("compat.v1.data.make_initializable_iterator")
def _make_initializable_iterator(dataset: Value) -> Iterator[Value]:
    return as_dataset(dataset).make_initializable_iterator()


@models("data.experimental.get_single_element", "contrib.data.get_single_element")
def _get_single_element(dataset: Value) -> Value:
    return as_dataset(dataset).get_single_element()


@models("data.experimental.cardinality")
def _cardinality(dataset: Value) -> Tensor:
    return as_dataset(dataset).cardinality()


@models("data.Options")
def _options() -> Unknown:
    return Unknown("a dataset's options")


@models("compat.v1.data.get_output_types")
def _get_output_types(dataset_or_iterator: Value) -> Value:
    return get_attribute(dataset_or_iterator, "output_types")


@models("compat.v1.data.get_output_shapes", "compat.v1.data.get_output_classes")
def _get_output_shapes() -> Unknown:
    return Unknown(Shape())


@models("data.experimental.copy_to_device", "contrib.data.copy_to_device")
def _copy_to_device(target_device: Value) -> _Transformation:
    """The later stages start from a generator on the target device."""

    def copy(given: Value) -> Dataset:
        dataset = as_dataset(given)
        with internal():
            wrapped = sketch("WrapDatasetVariant", [dataset.variant_], "variant")
        with on_device(target_device):
            variant = sketch("GeneratorDataset", [wrapped], "variant")
        return Dataset.of_(variant, dataset.element_, has_options=True)

    return copy


@models("data.experimental.prefetch_to_device", "contrib.data.prefetch_to_device")
def _prefetch_to_device(device: Value) -> _Transformation:
    return lambda dataset: _copy_to_device(device)(dataset).prefetch()


@models("data.experimental.map_and_batch", "contrib.data.map_and_batch")
def _map_and_batch(map_func: Value) -> _Transformation:
    return lambda dataset: as_dataset(dataset).through_("MapAndBatchDataset", map_func, elements.returned)


@models("data.experimental.parallel_interleave", "contrib.data.parallel_interleave")
def _parallel_interleave(map_func: Value) -> _Transformation:
    return lambda dataset: as_dataset(dataset).interleave(map_func)


def _transformed(dataset: Dataset, op: str) -> Dataset:
    may_pad = op in ("PaddedBatchDatasetV2", "GroupByWindowDataset")
    return dataset.then_(op, elements.padded(dataset.element_) if may_pad else dataset.element_)


def _transformation(op: str) -> Callable[[], _Transformation]:
    return lambda: lambda dataset: _transformed(as_dataset(dataset), op)


def _reshaping(op: str) -> Callable[[], _Transformation]:
    return lambda: lambda dataset: as_dataset(dataset).then_(op, elements.unknown())


for _name in ("group_by_window", "scan"):
    models(f"data.experimental.{_name}", f"contrib.data.{_name}")(_reshaping(_RESHAPING_STAGES[_name]))
for _name, _op in {**_STAGES, "shuffle_and_repeat": "ShuffleAndRepeatDataset"}.items():
    models(f"data.experimental.{_name}", f"contrib.data.{_name}")(_transformation(_op))

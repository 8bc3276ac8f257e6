"""Input pipelines made of queues: producers, readers and batching."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import MORE, Declined, Model, Unknown, Value, collect, is_open
from placelint.tensorflow.api.array_ops import gather
from placelint.tensorflow.api.queue.queues import (
    FIFOQueue,
    PaddingFIFOQueue,
    Queue,
    QueueRunner,
    RandomShuffleQueue,
    add_queue_runner,
)
from placelint.tensorflow.api.summary import scalar
from placelint.tensorflow.api.train.slots import is_plain_variable, unknown_variable
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import Outputs, constant, convert, emit, emit_tensor
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action, sketch_all
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, named
from placelint.tensorflow.runtime.state import internal
from placelint.tensorflow.runtime.tensors import Operation, Tensor
from placelint.tensorflow.runtime.variables import make_variable


@models("compat.v1.train.limit_epochs")
def limit_epochs(tensor: Value, num_epochs: Value = None, name: Value = None) -> Value:
    """With a number of epochs, it makes a local int64 variable to count them."""
    if isinstance(num_epochs, Unknown):
        unknown_variable("an epoch counter")
    if num_epochs is None or isinstance(num_epochs, Unknown):
        return tensor
    with named(name, "limit_epochs") as scope:
        with internal():
            zero = constant(0, "int64")
            epochs = make_variable(
                initial_value=zero, name="epochs", trainable=False, collections=["local_variables"]
            )
            op = "ResourceCountUpTo" if is_plain_variable(epochs) and epochs.is_resource_ else "CountUpTo"
            counted = emit(op, epochs, T=zero.dtype)
        with after([counted]):
            return emit_tensor("Identity", tensor, name=scope)


def _keep_filled(queue: Queue, fill: Value, *, summarize: bool = True) -> None:
    """Adds the queue's runner, and the summary of how full it is, which needs a CPU."""
    add_queue_runner(QueueRunner(queue, [fill]))
    if summarize:
        scalar("fraction_full", queue.size())


def _producer(values: Tensor, num_epochs: Value, shuffle: Value, name: Value, *, summarize: bool) -> Queue:
    with internal():
        if shuffle is True:
            values = sketch("RandomShuffle", [values], values.dtype_, T=values.dtype_)
        values = limit_epochs(values, num_epochs)
    queue = FIFOQueue(0, [dtype_object(values.dtype_)], name=name or "fifo_queue")
    with internal():
        _keep_filled(queue, queue.enqueue_many([values]), summarize=summarize)
    return queue


@models("compat.v1.train.input_producer")
def _input_producer(
    input_tensor: Value, num_epochs: Value, shuffle: Value, summary_name: Value, name: Value
) -> Queue:
    with named(name, "input_producer"):
        return _producer(convert(input_tensor), num_epochs, shuffle, name, summarize=summary_name is not None)


@models("compat.v1.train.string_input_producer")
def _string_input_producer(string_tensor: Value, num_epochs: Value, shuffle: Value, name: Value) -> Queue:
    with named(name, "input_producer") as scope:
        return _producer(convert(string_tensor, "string"), num_epochs, shuffle, scope, summarize=True)


@models("compat.v1.train.range_input_producer")
def _range_input_producer(num_epochs: Value, shuffle: Value, name: Value = None) -> Queue:
    with named(name, "input_producer") as scope:
        return _producer(
            constant(None, "int32", "range", internal=True), num_epochs, shuffle, scope, summarize=True
        )


@models("compat.v1.train.slice_input_producer")
def _slice_input_producer(tensor_list: Value, num_epochs: Value, shuffle: Value, name: Value) -> list[Value]:
    with named(name, "input_producer"):
        tensors = [each if each is MORE else convert(each) for each in collect(tensor_list)]
        index = _range_input_producer(num_epochs, shuffle).dequeue()
        return [each if each is MORE else gather(each, index) for each in tensors]


def _batcher(default_name: str, *, shuffles: bool, joins: bool) -> Callable[..., Value]:
    """`batch` or a variant: a queue that takes single examples and gives batches."""

    def batch(name: Value = None, **options: Value) -> Value:
        examples = collect(options["tensors_list"]) if joins else [options["tensors"]]
        with named(name, default_name) as scope:
            rows = [_row(example) for example in examples if example is not MORE]
            if not rows:
                raise Declined("none of the examples is in sight")
            dtypes = [dtype_object(each.dtype_) for each in rows[0]]
            with internal():
                if shuffles:
                    queue: Queue = RandomShuffleQueue(0, 0, dtypes)
                else:
                    queue = (PaddingFIFOQueue if options["dynamic_pad"] is True else FIFOQueue)(
                        0, dtypes, None
                    )
                _keep_filled(queue, [queue.enqueue(row) for row in rows])
            return _like(examples[0], queue.dequeue_many(0, scope))

    return batch


def _members(example: Value) -> list[Value]:
    return list(dict.values(example)) if isinstance(example, dict) else collect(example)


def _row(example: Value) -> list[Tensor]:
    return [convert(each) for each in _members(example)]


def _like(example: Value, batched: Value) -> Value:
    """A list of one tensor comes back as that tensor."""
    outputs = batched if isinstance(batched, list) else [batched]
    if isinstance(example, Unknown) or is_open(example):
        return Unknown("a batch", tuple(outputs))
    return dict(zip(dict.keys(example), outputs, strict=True)) if isinstance(example, dict) else batched


for _name in ("batch", "batch_join", "shuffle_batch", "shuffle_batch_join"):
    _model = _batcher(_name, shuffles="shuffle" in _name, joins="join" in _name)
    models(f"compat.v1.train.{_name}", f"compat.v1.train.maybe_{_name}")(_model)


@models("compat.v1.ReaderBase", subclasses=True)
class RecordReader(Model):
    """A resource that reads records from the files that a queue names."""

    def __init__(self, /, *_arguments: Value, name: Value = None, **_keywords: Value) -> None:
        # A user's subclass has a name of its own, so look for the class that TensorFlow defines.
        kind = next(cls.__name__ for cls in type(self).__mro__ if "origin_" in vars(cls))
        op = kind if kind == "LMDBReader" else f"{kind}V2"
        self.reader_ref = sketch(op, [], "resource", name)

    def read_(self, op: str, queue: Value, name: Value) -> Outputs:
        source = queue.queue_ref if isinstance(queue, Queue) else convert(queue, "resource")
        return Outputs.of(sketch_all(op, [self.reader_ref, source], ["string"] * 2, name), ["key", "value"])

    def read(self, queue: Value, name: Value = None) -> Outputs:
        return self.read_("ReaderReadV2", queue, name)

    def read_up_to(self, queue: Value, num_records: Value, name: Value = None) -> Outputs:
        return self.read_("ReaderReadUpToV2", queue, name)

    def num_records_produced(self, name: Value = None) -> Tensor:
        return sketch("ReaderNumRecordsProducedV2", [self.reader_ref], "int64", name)

    def num_work_units_completed(self, name: Value = None) -> Tensor:
        return sketch("ReaderNumWorkUnitsCompletedV2", [self.reader_ref], "int64", name)

    def reset(self, name: Value = None) -> Operation:
        return sketch_action("ReaderResetV2", [self.reader_ref], name)

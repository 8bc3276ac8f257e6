"""`tf.data` iterators."""

from __future__ import annotations

from collections import abc
from contextlib import AbstractContextManager, nullcontext

from placelint.interpreter.modelling import Unknown, Value, more
from placelint.tensorflow.api.data import elements
from placelint.tensorflow.runtime.emitting import captured, convert, opaque
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor


def beside(tensor: Tensor) -> AbstractContextManager[None]:
    """Keeps the end of a pipeline together, in the versions that do."""
    return colocated(tensor) if runtime().behaviour.colocates_pipeline_end else nullcontext()


def _host_by_default() -> AbstractContextManager[None]:
    state = runtime()
    is_on_host = state.behaviour.iterators_default_to_cpu and state.graph.devices is None
    return on_device("/cpu:0") if is_on_host else nullcontext()


@models("data.Iterator")
class DatasetIterator(elements.ElementSource):
    """A resource that gives a dataset's elements."""

    initializer: Operation | None = None

    def __init__(self, handle: Tensor, element: Value) -> None:
        self._iterator_resource, self.element_ = handle, element

    @staticmethod
    def from_structure(output_types: Value, *_: Value, **__: Value) -> DatasetIterator:
        with _host_by_default():
            return DatasetIterator(sketch("IteratorV2", [], "resource"), elements.described_by(output_types))

    @staticmethod
    def from_string_handle(
        string_handle: Value, output_types: Value, *_: Value, **__: Value
    ) -> DatasetIterator:
        text = convert(string_handle, "string")
        with _host_by_default():
            handle = sketch("IteratorFromStringHandleV2", [text], "resource")
        return DatasetIterator(handle, elements.described_by(output_types))

    def started_on_(self, variant: Tensor, name: Value) -> Operation:
        """Adds the op that points the iterator at a dataset."""
        with colocated(self._iterator_resource), internal():
            return sketch_action("MakeIterator", [variant, self._iterator_resource], name)

    def make_initializer(self, dataset: Value, name: Value = None) -> Operation:
        variant = getattr(dataset, "variant_", None)
        variant = variant if isinstance(variant, Tensor) else opaque(dtype="variant")
        return self.started_on_(variant, name or "make_initializer")

    def string_handle(self, name: Value = None) -> Tensor:
        if name is None:  # The op was made with the iterator, and is wherever that is.
            return opaque(dtype="string")
        return sketch("IteratorToStringHandle", [self._iterator_resource], "string", name)

    def handle_here_(self) -> Tensor:
        """The resource, captured if a function is being traced."""
        handle = self._iterator_resource
        return captured(handle) if runtime().graph.is_function else handle

    def get_next(self, name: Value = None) -> Value:
        handle = self.handle_here_()
        with beside(handle):
            return elements.made_by("IteratorGetNext", [handle], self.element_, name)

    def get_next_as_optional(self) -> Unknown:
        handle = self.handle_here_()
        with beside(handle):
            return Unknown("an optional element", (sketch("IteratorGetNextAsOptional", [handle], "variant"),))

    def __next__(self) -> Value:
        return self.get_next()

    next = __next__

    def __iter__(self) -> abc.Iterator[Value]:
        return LoopIterator(self)


class LoopIterator(DatasetIterator):
    """Iterates as a `for` loop needs: one element, then an unknown number of others."""

    def __init__(self, iterator: DatasetIterator) -> None:
        super().__init__(iterator._iterator_resource, iterator.element_)
        self.items_ = (produce() for produce in (self.get_next, more))

    def __next__(self) -> Value:
        return next(self.items_)


def owned(variant: Tensor, element: Value) -> DatasetIterator:
    """The iterator of eager code and of functions."""
    graph = runtime().graph
    variant = captured(variant) if graph.is_function else variant
    with colocated(variant), internal():
        op = runtime().behaviour.anonymous_iterator_op
        iterator = DatasetIterator(sketch(op, [], "resource"), element)
        iterator.started_on_(variant, None)
    return iterator

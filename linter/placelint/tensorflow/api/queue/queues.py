"""Queues, their runners, and staging areas."""

from __future__ import annotations

from contextlib import ExitStack

from placelint.interpreter.modelling import Model, Unknown, Value, unknown_from
from placelint.tensorflow.api.queue.components import Components, QueueElement
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import convert, emit
from placelint.tensorflow.runtime.graphs import add_to_collection
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, init_scope, named, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor


@models("queue.QueueBase")
class Queue(Model):
    """A resource, so every op that uses the queue runs on its device."""

    def __init__(self, dtypes: Value, shapes: Value, names: Value, queue_ref: Value) -> None:
        self.components_, self.names = Components(dtypes, names), names
        self.queue_ref = convert(queue_ref, "resource")

    @staticmethod
    def from_list(index: Value, queues: Value) -> Queue | Unknown:
        """Picks a handle at run time. Every queue's is an input of one op, which ties them together."""
        if (
            not isinstance(queues, list | tuple)
            or not queues
            or not all(isinstance(q, Queue) for q in queues)
        ):
            return unknown_from("one of several queues", queues)
        handles = sketch("Pack", [each.queue_ref for each in queues], "resource", T="resource")
        chosen = Queue(None, None, queues[0].names, emit("GatherV2", handles, index, 0))
        chosen.components_ = queues[0].components_
        return chosen

    def create_(self, op: str, dtypes: Value, names: Value, name: Value) -> None:
        self.components_, self.names = Components(dtypes, names), names
        self.queue_ref = sketch(op, [], "resource", name)

    @property
    def name(self) -> str:
        return self.queue_ref.node_.name

    @property
    def dtypes(self) -> list[Value] | Unknown:
        parts = self.components_
        return list(map(dtype_object, parts.dtypes)) if parts.is_counted else Unknown("a queue's dtypes")

    def label_(self, name: Value, action: str) -> Value:
        return f"{self.name.rpartition('/')[2]}_{action}" if name is None else name

    def put_(self, op: str, values: Value, name: Value) -> Operation:
        with named(name) as scope:
            return sketch_action(op, [self.queue_ref, *self.components_.converted(values)], scope)

    def take_(self, op: str, name: Value) -> QueueElement:
        return self.components_.taken(op, [self.queue_ref], name, unwrap=True)

    def enqueue(self, vals: Value, name: Value = None) -> Operation:
        return self.put_("QueueEnqueueV2", vals, self.label_(name, "enqueue"))

    def enqueue_many(self, vals: Value, name: Value = None) -> Operation:
        return self.put_("QueueEnqueueManyV2", vals, self.label_(name, "EnqueueMany"))

    def dequeue(self, name: Value = None) -> QueueElement:
        return self.take_("QueueDequeueV2", self.label_(name, "Dequeue"))

    def dequeue_many(self, n: Value, name: Value = None) -> QueueElement:
        return self.take_("QueueDequeueManyV2", self.label_(name, "DequeueMany"))

    def dequeue_up_to(self, n: Value, name: Value = None) -> QueueElement:
        return self.take_("QueueDequeueUpToV2", self.label_(name, "DequeueUpTo"))

    def close(self, cancel_pending_enqueues: Value = False, name: Value = None) -> Operation:
        return sketch_action("QueueCloseV2", [self.queue_ref], self.label_(name, "Close"))

    def is_closed(self, name: Value = None) -> Tensor:
        return sketch("QueueIsClosedV2", [self.queue_ref], "bool", self.label_(name, "Is_Closed"))

    def size(self, name: Value = None) -> Tensor:
        return sketch("QueueSizeV2", [self.queue_ref], "int32", self.label_(name, "Size"))


@models("queue.FIFOQueue")
class FIFOQueue(Queue):
    """Gives elements in order. In TensorFlow 2 it pins itself to the CPU."""

    def __init__(
        self,
        capacity: Value,
        dtypes: Value,
        shapes: Value = None,
        names: Value = None,
        shared_name: Value = None,
        name: Value = "fifo_queue",
    ) -> None:
        with ExitStack() as scopes:
            if runtime().behaviour.fifo_queue_is_on_cpu:
                scopes.enter_context(init_scope())
                scopes.enter_context(on_device("CPU"))
            self.create_("FIFOQueueV2", dtypes, names, name)


@models("queue.PaddingFIFOQueue")
class PaddingFIFOQueue(Queue):
    """A FIFO queue that pads batches. It follows the open scopes in every version."""

    def __init__(
        self,
        capacity: Value,
        dtypes: Value,
        shapes: Value,
        names: Value = None,
        shared_name: Value = None,
        name: Value = "padding_fifo_queue",
    ) -> None:
        self.create_("PaddingFIFOQueueV2", dtypes, names, name)


@models("queue.RandomShuffleQueue")
class RandomShuffleQueue(Queue):
    """Gives elements in a random order."""

    def __init__(
        self,
        capacity: Value,
        min_after_dequeue: Value,
        dtypes: Value,
        shapes: Value = None,
        names: Value = None,
        seed: Value = None,
        shared_name: Value = None,
        name: Value = "random_shuffle_queue",
    ) -> None:
        self.create_("RandomShuffleQueueV2", dtypes, names, name)


@models("queue.PriorityQueue")
class PriorityQueue(Queue):
    """Each element starts with its priority, an int64."""

    def __init__(
        self,
        capacity: Value,
        types: Value,
        shapes: Value = None,
        names: Value = None,
        shared_name: Value = None,
        name: Value = "priority_queue",
    ) -> None:
        dtypes = ["int64", *types] if isinstance(types, list | tuple | Unknown) else ["int64", types]
        self.create_("PriorityQueueV2", dtypes, names, name)


@models("compat.v1.train.QueueRunner")
class QueueRunner(Model):
    """Fills a queue from threads. It adds the ops that close the queue, unless given them."""

    def __init__(
        self,
        queue: Value = None,
        enqueue_ops: Value = None,
        close_op: Value = None,
        cancel_op: Value = None,
        *_: Value,
        **__: Value,
    ) -> None:
        self.queue, self.enqueue_ops = queue, enqueue_ops
        if isinstance(queue, Queue) and (close_op is None or cancel_op is None):
            with internal():
                queue.close()

    def create_threads(self, *_: Value, **__: Value) -> Unknown:
        return _start_queue_runners()


@models("compat.v1.train.add_queue_runner")
def add_queue_runner(qr: Value, collection: Value = "queue_runners") -> None:
    add_to_collection(collection, qr)


@models("compat.v1.train.start_queue_runners")
def _start_queue_runners() -> Unknown:
    """A failure to place ends only the threads. The program meets it at its own next run."""
    return Unknown("threads")


@models("python.ops.data_flow_ops.StagingArea")
class StagingArea(Model):
    """A buffer on a device. It is no resource: `put` and `get` are colocated with one NoOp."""

    def __init__(
        self, dtypes: Value, shapes: Value = None, names: Value = None, *_: Value, **__: Value
    ) -> None:
        self.components_, self.dtypes, self.names = Components(dtypes, names), dtypes, names
        self.name = runtime().graph.unique_name("StagingArea")
        with named(f"{self.name}_root"):
            self.anchor_ = emit("NoOp")

    def put(self, values: Value, name: Value = None) -> Operation:
        with named(name, f"{self.name}_put") as scope:
            tensors = self.components_.converted(values)
            with colocated(self.anchor_):
                return sketch_action("Stage", tensors, scope)

    def take_(self, op: str, name: Value, action: str) -> QueueElement:
        with colocated(self.anchor_):
            return self.components_.taken(op, [], name or f"{self.name}_{action}", unwrap=False)

    def get(self, name: Value = None) -> QueueElement:
        return self.take_("Unstage", name, "get")

    def peek(self, index: Value, name: Value = None) -> QueueElement:
        return self.take_("StagePeek", name, "peek")

    def size(self, name: Value = None) -> Tensor:
        return sketch("StageSize", [], "int32", name or f"{self.name}_size")

    def clear(self, name: Value = None) -> Operation:
        return sketch_action("StageClear", [], name or f"{self.name}_clear")

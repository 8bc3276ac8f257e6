"""Slim's variables, and the devices that an arg scope gives them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import partial

from placelint.interpreter.modelling import (
    MORE,
    Declined,
    Model,
    Unknown,
    Value,
    call,
    current,
    is_vague,
    more,
)
from placelint.libraries.slim.arg_scope import in_slim, with_arg_scope
from placelint.source import HOLE
from placelint.tensorflow.api.train import global_step
from placelint.tensorflow.api.variable_scope import VariableScope, current_scope, get_variable
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.scopes import on_device
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import Counters
from placelint.tensorflow.runtime.variables import Variable

_PASSED_ON = (
    *("shape", "dtype", "initializer", "regularizer", "trainable"),
    *("caching_device", "partitioner", "use_resource"),
)


def keys_in(collections: Value) -> list[Value]:
    if collections is None:
        return []
    return list(collections) if isinstance(collections, list | tuple | set) else [collections]


def _create(name: Value, keys: list[Value], device: Value, custom_getter: Value, **options: Value) -> Value:
    if not all(isinstance(key, Hashable) for key in keys):
        raise Declined("the collections are not a list of keys")
    given = {option: options.get(option) for option in _PASSED_ON} | {
        "trainable": options.get("trainable", True)
    }
    getter: Callable[..., Value] = get_variable
    if custom_getter is not None:
        getter = partial(call, custom_getter, reuse=current_scope().reuse)
    is_unset = device is None or (isinstance(device, str) and not device)
    with nullcontext() if is_unset else on_device(Unknown("an arg scope") if device is MORE else device):
        return getter(name, collections=list(dict.fromkeys(keys)), **given)


@in_slim("variable")
@with_arg_scope
def _variable(
    name: Value,
    collections: Value = None,
    device: Value = None,
    custom_getter: Value = None,
    **options: Value,
) -> Value:
    keys = ["variables"] if collections is None else keys_in(collections)
    return _create(name, keys, device, custom_getter, **options)


@in_slim("model_variable")
@with_arg_scope
def model_variable(
    name: Value,
    collections: Value = None,
    device: Value = None,
    custom_getter: Value = None,
    **options: Value,
) -> Value:
    keys = [*keys_in(collections), "variables", "model_variables"]
    return _create(name, keys, device, custom_getter, **options)


def model_getter(getter: Value, /, name: Value, **options: Value) -> Value:
    """The custom getter of a layer's scope, which makes everything in it a model variable."""
    given = {option: options.get(option) for option in (*_PASSED_ON, "collections")}
    return model_variable(name=name, custom_getter=getter, **given)


def _untrained(key: str) -> Callable[..., Value]:
    def create(initial_value: Value, name: Value = None, use_resource: Value = None) -> Value:
        options = {"trainable": False, "collections": [key], "name": name, "use_resource": use_resource}
        return api("compat.v1.Variable")(initial_value, **options)

    return create


in_slim("local_variable")(_untrained("local_variables"))
in_slim("global_variable")(_untrained("variables"))
for _step in (
    global_step.get_global_step,
    global_step.create_global_step,
    global_step.get_or_create_global_step,
):
    in_slim(_step.__name__)(_step)


@in_slim("add_model_variable")
def _add_model_variable(var: Value) -> None:
    if not any(each is var for each in get_collection("model_variables")):
        add_to_collection("model_variables", var)


@in_slim("get_variables", "get_variables_by_suffix")
def _get_variables(scope: Value = None, suffix: Value = None, collection: Value = "variables") -> list[Value]:
    found = get_collection(collection, scope.name if isinstance(scope, VariableScope) else scope)
    if suffix is None:
        return found
    if not isinstance(suffix, str) or not suffix.replace("/", "_").isidentifier():
        return [more()]
    named = [(each, each.name if isinstance(each, Variable | Tensor) else HOLE) for each in found]
    return [
        more() if is_vague(name) else each for each, name in named if is_vague(name) or f"{suffix}:" in name
    ]


def _lister(key: str) -> Callable[..., Value]:
    return lambda scope=None, suffix=None: _get_variables(scope, suffix, key)


for _kind in ("model", "local", "trainable"):
    in_slim(f"get_{_kind}_variables")(_lister(f"{_kind}_variables"))


@in_slim("get_variables_to_restore")
def _get_variables_to_restore(include: Value = None, exclude: Value = None) -> list[Value]:
    left_out = {id(each) for scope in keys_in(exclude) for each in _get_variables(scope)}
    if id(MORE) in left_out:
        return [more()]
    scopes = [None] if include is None else keys_in(include)
    return [each for scope in scopes for each in _get_variables(scope) if id(each) not in left_out]


@in_slim("VariableDeviceChooser")
class VariableDeviceChooser(Model):
    """A device function that deals variables out to the tasks of a job in turn."""

    shown_ = "VariableDeviceChooser"

    def __init__(
        self,
        num_tasks: Value = 0,
        job_name: Value = "ps",
        device_type: Value = "CPU",
        device_index: Value = 0,
        replica: Value = None,
    ) -> None:
        self.tasks_, self.job_ = num_tasks, job_name
        self.next_: int | None = 0 if type(num_tasks) is int else None
        self.replica_ = "" if replica is None else f"/replica:{replica}"
        index = "*" if device_index is None else device_index
        self.device_ = f"/device:{device_type}:{index}" if device_type is not None else ""
        runtime().state(Counters).append(self.forget_)

    def forget_(self) -> None:
        self.next_ = 0 if type(self.tasks_) is int and self.tasks_ <= 1 else None

    def __call__(self, op: Value) -> str:
        if type(self.tasks_) is not int:
            return HOLE + self.device_
        if self.tasks_ <= 0:
            return self.replica_ + self.device_
        task = HOLE if self.next_ is None else self.next_
        if self.next_ is not None:
            self.next_ = (self.next_ + 1) % self.tasks_
            current().advancing(id(self), self.forget_)
        return f"/job:{self.job_}{self.replica_}/task:{task}{self.device_}"

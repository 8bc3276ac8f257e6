"""`variable_scope`, `get_variable` and templates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from functools import partial

from placelint.interpreter.modelling import Model, Unknown, Value, call, current, is_vague
from placelint.source import HOLE
from placelint.tensorflow.api.initializers import initial_value
from placelint.tensorflow.api.partitioned_variables import PartitionedVariable, shard_count
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import as_name
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, colocated, init_scope, named, replacing
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import make_variable

_INHERITED = (
    "initializer",
    "regularizer",
    "caching_device",
    "partitioner",
    "dtype",
    "use_resource",
    "constraint",
)


@models("compat.v1.VariableScope")
class VariableScope(Model):
    """A prefix for names, a reuse setting, and the defaults that `get_variable` takes."""

    initializer = regularizer = caching_device = partitioner = use_resource = constraint = None
    custom_getter: Value = None
    dtype: Value = dtype_object("float32")

    def __init__(self, reuse: Value = False, name: Value = "", **options: Value) -> None:
        self.reuse, self.name, self.original_name_scope = reuse, name, ""
        vars(self).update(options)

    def reuse_variables(self) -> None:
        self.reuse = True

    def __getattr__(self, name: str) -> Value:
        if name.removeprefix("set_") not in (*_INHERITED, "custom_getter"):
            raise AttributeError(name)
        return lambda value: setattr(self, name.removeprefix("set_"), value)

    def get_collection(self, name: Value) -> list[Value]:
        return get_collection(name, f"{self.name}/")

    def trainable_variables(self) -> list[Value]:
        return self.get_collection("trainable_variables")

    def global_variables(self) -> list[Value]:
        return self.get_collection("variables")


class _VariableStore:
    """One graph's variables by name, its open variable scope, and how often each scope was opened."""

    def __init__(self) -> None:
        self.variables: dict[str, Value] = {}
        self.has_vague_names = False
        self.counts: Counter[str] = Counter()
        self.scope = VariableScope()


def _store() -> _VariableStore:
    store: _VariableStore = runtime().default_graph.state(_VariableStore)
    return store


@models("compat.v1.get_variable_scope")
def current_scope() -> VariableScope:
    return _store().scope


def _below(scope: VariableScope, name: str) -> str:
    return f"{scope.name}/{name}" if scope.name else name


def unique_scope_name(prefix: str) -> str:
    """The prefix with the first suffix that is free. After a loop of unknown length, that is unknown."""
    store = _store()
    full = _below(store.scope, prefix)
    if store.counts[full] < 0:
        return f"{prefix}_{HOLE}"
    current().advancing((id(store), full), lambda: store.counts.__setitem__(full, -(2**40)))
    # Kept among the counts, so that it is forgotten when they are.
    first_untried = f"{full}\0"
    index = store.counts[first_untried]
    while store.counts[f"{full}_{index}" if index else full]:
        index += 1
    store.counts[first_untried] = index
    return f"{prefix}_{index}" if index else prefix


@contextmanager
def variable_scope(
    name_or_scope: Value,
    default_name: Value = None,
    reuse: Value = None,
    custom_getter: Value = None,
    auxiliary_name_scope: Value = True,
    **options: Value,
) -> Iterator[VariableScope]:
    """Opens a scope below the current one, or reopens a `VariableScope` under its own name."""
    store = _store()
    outer, is_reopened = store.scope, isinstance(name_or_scope, VariableScope)
    if is_reopened:
        scope, label = copy(name_or_scope), as_name(name_or_scope.name, "").rpartition("/")[2]
    else:
        label = as_name(default_name if name_or_scope is None else name_or_scope, "")
        scope = copy(outer)
        scope.name = _below(outer, unique_scope_name(label) if name_or_scope is None else label)
        if isinstance(name_or_scope, Unknown):
            scope.reuse = Unknown("reuse")
    if reuse is not None and reuse is not False:
        scope.reuse = reuse
    vars(scope).update({name: options[name] for name in _INHERITED if options.get(name) is not None})
    if custom_getter is not None:
        scope.custom_getter = _chained(custom_getter, scope.custom_getter)
    counts = store.counts.copy() if is_reopened else None
    # The real scope enters its graph again. After that, `init_scope` no longer restores the device
    # scopes that an outer `colocate_with` suspended.
    graph = runtime().graph
    with (
        replacing(graph, suspended=(None,) * len(graph.suspended)),
        named(label) if label and auxiliary_name_scope is not False else nullcontext(),
    ):
        if not is_reopened:
            scope.original_name_scope = runtime().graph.name_prefix
        store.counts[scope.name] += 1
        store.scope = scope
        try:
            yield scope
        finally:
            store.scope = outer
            if counts is not None:
                store.counts = counts
            else:
                below = f"{scope.name}/"
                for name in [name for name in store.counts if below in name and name.startswith(below)]:
                    del store.counts[name]


def _chained(getter: Value, outer: Value) -> Value:
    """A custom getter whose true getter is that of the outer scope."""
    if outer is None:
        return getter

    def chained(true_getter: Value, /, *arguments: Value, **keywords: Value) -> Value:
        return call(getter, lambda *a, **k: call(outer, true_getter, *a, **k), *arguments, **keywords)

    return chained


@models("compat.v1.variable_scope")
def _users_variable_scope(name_or_scope: Value, **options: Value) -> Scope:
    options.pop("values", None)
    return Scope(lambda: variable_scope(name_or_scope, **options))


@models("compat.v1.get_variable")
def _users_get_variable(name: Value, aggregation: Value = None, **options: Value) -> Value:
    """Only a variable that the user makes is known to have the aggregation that it is given, or none."""
    return get_variable(name, aggregation=aggregation, **options)


def get_variable(name: Value, custom_getter: Value = None, **options: Value) -> Value:
    """Fills in the scope's defaults, and goes through the custom getter if there is one."""
    scope = current_scope()
    for inherited in _INHERITED:
        if options.get(inherited) is None:
            options[inherited] = getattr(scope, inherited)
    options = {"shape": None, "trainable": None, "collections": None, "reuse": scope.reuse} | options
    full = _below(scope, as_name(name, ""))
    getter = custom_getter or scope.custom_getter
    with named(None):
        if getter is None:
            return _get(full, **options)
        if isinstance(getter, Unknown):
            may_have_made_variables()
        return (
            call(getter, getter=_get, name=full, **options)
            if _names_getter(getter)
            else call(getter, _get, full, **options)
        )


def _names_getter(getter: Value) -> bool:
    """TensorFlow passes everything by keyword, which a getter with `*args` can tell."""
    names = (
        [parameter[0] for parameter in getattr(getter, "parameters", ())]
        if not isinstance(getter, Unknown)
        else []
    )
    return "getter" in names


def _get(
    name: Value,
    shape: Value = None,
    dtype: Value = None,
    initializer: Value = None,
    regularizer: Value = None,
    reuse: Value = None,
    trainable: Value = None,
    collections: Value = None,
    **options: Value,
) -> Value:
    """The true getter. A variable that is reused keeps the device that it was made on."""
    store, name = _store(), as_name(name, HOLE)
    is_stored = not runtime().outermost.is_eager
    found = store.variables.get(name) if is_stored else None
    is_fresh = reuse is None or reuse is False
    if found is not None and HOLE not in name:
        if is_fresh:
            current().fail(ValueError("Variable already exists"))
        return found
    if is_stored and reuse is True and not (is_vague(name) or store.has_vague_names):
        current().fail(ValueError("Variable does not exist"))
    if is_stored and (reuse is True or (found is not None and not is_fresh)):
        return Unknown("a reused variable")
    make = partial(
        _make, shape, dtype, initializer, regularizer, trainable=trainable, collections=collections
    )
    partitioner = options.pop("partitioner", None)
    if partitioner is None or shape in ((), []):
        variable = make(name, **options)
    elif (count := shard_count(partitioner, shape, dtype)) is None:
        may_have_made_variables()
        variable = Unknown("a partitioned variable")
    else:
        variable = PartitionedVariable(
            name, [make(f"{name}/part_{index}", **options) for index in range(count)]
        )
    store.variables[name] = variable
    store.has_vague_names |= HOLE in name
    return variable


def _make(
    shape: Value, dtype: Value, initializer: Value, regularizer: Value, name: str, **options: Value
) -> Value:
    dtype = dtype_object("float32") if dtype is None else dtype
    if initializer is None or (callable(initializer) and not isinstance(initializer, Unknown)):
        value: Value = lambda: initial_value(initializer, shape, dtype)  # noqa: E731
    else:
        # A value keeps its own dtype. An unknown that comes with a shape is an initializer object.
        value, dtype = initializer, dtype if isinstance(initializer, Unknown) and shape is not None else None
    variable = make_variable(initial_value=value, name=name, dtype=dtype_name(dtype) or dtype, **options)
    if regularizer is not None and not runtime().outermost.is_eager:
        with colocated(variable), named(f"{name}/Regularizer/"), init_scope():
            loss = call(regularizer, variable)
        if loss is not None:
            add_to_collection("regularization_losses", loss)
    return variable


@models("compat.v1.get_local_variable")
def _get_local_variable(name: Value, collections: Value = None, **options: Value) -> Value:
    return get_variable(
        name, **options | {"trainable": False, "collections": [*(collections or ()), "local_variables"]}
    )


@models("compat.v1.make_template")
def _make_template(
    name_: Value,
    func_: Value,
    create_scope_now_: Value = False,
    unique_name_: Value = None,
    custom_getter_: Value = None,
    **keywords: Value,
) -> VariableTemplate:
    opening = partial(variable_scope, unique_name_, name_, custom_getter=custom_getter_)
    template = VariableTemplate(
        lambda *arguments, **more: call(func_, *arguments, **keywords | more), opening
    )
    if create_scope_now_:
        with opening(auxiliary_name_scope=False) as scope:
            template.variable_scope = scope
    return template


class VariableTemplate(Model):
    """A function that makes its variables on the first call and shares them with the later ones."""

    def __init__(
        self, function: Callable[..., Value], opening: Callable[[], AbstractContextManager[VariableScope]]
    ) -> None:
        self.function_, self.opening_, self.was_called_ = function, opening, False
        self.variable_scope: VariableScope | None = None

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        scope, reuse = self.variable_scope, self.was_called_ and api("compat.v1.AUTO_REUSE")
        with self.opening_() if scope is None else variable_scope(scope, reuse=reuse) as entered:
            self.variable_scope, self.was_called_ = scope or entered, True
            return self.function_(*arguments, **keywords)

    @property
    def trainable_variables(self) -> list[Value]:
        return self.variable_scope.trainable_variables() if self.variable_scope else []

    @property
    def variables(self) -> Value:
        return self.variable_scope.global_variables() if self.variable_scope else []

    global_variables = variables

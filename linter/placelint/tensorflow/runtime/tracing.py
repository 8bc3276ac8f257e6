"""How a Python function becomes a graph function: tracing, retracing and captures."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from types import MethodType

from placelint.graph.devices import ANYWHERE
from placelint.graph.nodes import Function, Node, Output
from placelint.interpreter.modelling import (
    MORE,
    PRIMITIVES,
    Model,
    Unknown,
    Value,
    apply,
    current,
    sources_of,
)
from placelint.libraries.numpy import Array
from placelint.placement.ops import EVERY_KERNEL
from placelint.source import Stack
from placelint.tensorflow.runtime.arguments import parameter_names
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import add_node, argument, captured, convert, opaque, output_of
from placelint.tensorflow.runtime.function_calls import run_eager_call
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.placing import settled
from placelint.tensorflow.runtime.pruning import COMPILED
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operand, Operation, Tensor, operation
from placelint.tensorflow.runtime.variables import ResourceVariable, Variable
from placelint.trace import XlaChoice

_MOST_TRACES = 64


@dataclass(eq=False)
class Traced:
    """One trace of a Python function, as a ConcreteFunction holds it."""

    function: Function  # Its arguments are the parameters, and then the captures.
    captures: list[Tensor]
    returned: Value  # The structure that the body returned, with tensors of the body in it.

    def results(self, outputs: Sequence[Value], sources: Sequence[Value] = ()) -> Value:
        """The structure that the body returned, holding a caller's outputs."""
        remaining = iter(outputs)

        def replace(leaf: Value) -> Value:
            if isinstance(leaf, Tensor):
                return next(remaining)
            return (
                Unknown(leaf.origin, sources_of([*outputs, *sources])) if isinstance(leaf, Unknown) else leaf
            )

        return map_leaves(replace, self.returned)


def trace_function(
    name: str,
    body: Callable[[list[Tensor]], Value],
    inputs: Sequence[Tensor] = (),
    *,
    autograph: bool = False,
) -> Traced:
    """Builds a function by calling `body` with a parameter for each of the inputs."""
    state = runtime()
    outer = state.graph
    graph = GraphBuilder(state, "function", outer)
    graph.stages_conditions = autograph
    if not outer.is_eager:
        graph.colocations = outer.colocations
        # A string scope is left to the call, but only tracing can consult a device function.
        if outer.devices is not None and outer.devices.merged is None:
            graph.devices = outer.devices
    with state.building(graph):
        parameters = [argument(graph, given) for given in inputs]
        graph.named_parameters.update(parameter.node_ for parameter in parameters)
        returned = map_leaves(_as_result, body(parameters))
        _check_numerics(graph)
    for use in state.open_scopes:
        use.is_opaque = True
    outside, stand_ins = zip(*graph.captures.values(), strict=True) if graph.captures else ((), ())
    arguments = [each.node_ for each in (*parameters, *stand_ins)]
    results = [leaf.output_ for leaf in leaves(returned) if isinstance(leaf, Tensor)]
    # The parameters come first, which decides the colocation that soft placement keeps.
    graph.nodes.sort(key=lambda node: node.op != "_Arg")
    unseen = sources_of(leaf for leaf in leaves(returned) if isinstance(leaf, Unknown))
    possible = tuple(each.output_ for each in unseen if isinstance(each, Tensor) and each.graph_ is graph)
    return Traced(Function(name, graph.nodes, arguments, results, possible), list(outside), returned)


def _check_numerics(graph: GraphBuilder) -> None:
    """One op stands for the checks that `enable_check_numerics` adds. They run wherever the floats are."""
    stack = runtime().state(FunctionSettings).checks_numerics_since
    if stack is None:
        return
    for node in graph.nodes:
        computes = node.is_certain and node.inputs and node.op != "Identity"
        if computes and "float" in str(node.dtypes[:1]):
            op = "DebugNumericSummaryV2"
            check = Node(graph.unique_name(op), op, stack, [], (), None, ANYWHERE, internal=True)
            check.attrs["reads"], check.stateful, check.is_certain = [Output(node)], True, True
            graph.nodes.append(check)
            return


def _as_result(leaf: Value) -> Value:
    if isinstance(leaf, Operation):
        return None
    return captured(convert(leaf)) if isinstance(leaf, Operand) or type(leaf) in (bool, int, float) else leaf


def call_traced(traced: Traced, inputs: Sequence[Tensor], compiled: XlaChoice | None = None) -> Value:
    """Adds the call, and runs it if the code is eager."""
    body, given = traced.function, [*inputs, *traced.captures]
    dtypes = [result.dtype for result in body.results]
    op = "StatefulPartitionedCall"
    attrs = {COMPILED: compiled} if compiled else {}
    call = add_node(op, given, dtypes, op, EVERY_KERNEL, functions=(body,), attrs=attrs)
    outputs = [output_of(call, position) for position in range(len(dtypes))]
    if runtime().graph.is_eager:
        run_eager_call(call)
        outputs = [opaque(dtype="resource") if each.dtype_ == "resource" else each for each in outputs]
        for position, result in enumerate(body.results):
            while result.node.op == "Identity" and result.dtype == "resource":
                result = result.node.inputs[0]
            if result.dtype == "resource" and result.node in body.arguments:
                outputs[position] = given[body.arguments.index(result.node)]
    elif traced.returned is None and runtime().behaviour.call_without_results_returns_op:
        return operation(runtime().graph, call)
    return traced.results(outputs, given)


@models("TensorSpec")
class TensorSpec(Model):
    """`tf.TensorSpec`, of which only the dtype bears on placement."""

    def __init__(self, shape: Value, dtype: Value = "float32", name: Value = None) -> None:
        self.dtype, self.name = dtype_object(dtype_name(dtype)), name


class FunctionSettings:
    """What `tf.config.run_functions_eagerly` and `tf.debugging.enable_check_numerics` were told."""

    runs_eagerly: Value = False
    is_compiling = False  # A function that XLA will compile is being traced.
    checks_numerics_since: Stack | None = None


class TracedFunction(Model):
    """What `tf.function` returns: it traces once for each signature, and then calls the trace."""

    def __init__(
        self,
        function: Value,
        *,
        compiled: XlaChoice | None = None,
        autograph: bool = True,
        signature: Sequence[Value] | None = None,
    ) -> None:
        self.python_function = self.__wrapped__ = function
        self.compiled_, self.autograph_ = compiled, autograph
        self.name_ = str(getattr(getattr(function, "__func__", function), "name", "function"))
        self.traces_: dict[Hashable, tuple[Traced, Value]] = {}
        self.passed_: dict[Hashable, list[list[ResourceVariable]]] = {}  # By the other arguments.
        self.signature_ = signature
        self.receiver_: tuple[Value, ...] = ()  # The object whose method it is.
        self.methods_: dict[int, TracedFunction] = {}  # By the id of that object.

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        if instance is None:
            return self
        if id(instance) not in self.methods_:
            method = self.methods_[id(instance)] = copy(self)
            method.receiver_ = (instance,)
        return MethodType(self.methods_[id(instance)], instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        if runtime().state(FunctionSettings).runs_eagerly:
            return apply(self.python_function, arguments, keywords)
        found = self.trace_(self.as_specified_(arguments), keywords)
        if found is None:
            return current().hit_limit(f"a function is traced more than {_MOST_TRACES} times")
        return call_traced(*found, self.compiled_)

    def as_specified_(self, arguments: Sequence[Value]) -> Sequence[Value]:
        """An `input_signature` makes tensors of the plain values that it covers."""
        first = len(self.receiver_)
        specs = dict(enumerate(self.signature_ or (), first))
        if len(arguments) != first + len(specs) or any(each is MORE for each in arguments):
            return arguments
        return [_as_specified(each, specs.get(position)) for position, each in enumerate(arguments)]

    def get_concrete_function(self, /, *arguments: Value, **keywords: Value) -> Value:
        if not arguments and not keywords:
            arguments = tuple(self.signature_ or ())
        arguments = (*self.receiver_, *arguments)
        found = self.trace_(arguments, keywords)
        lacks_arguments = len(arguments) == len(self.receiver_) < len(parameter_names(self.python_function))
        if found is None or (lacks_arguments and not keywords):
            return Unknown("a concrete function")
        traced, expected = found

        def call_concrete(*given: Value, **named: Value) -> Value:
            inputs = [convert(leaf) for leaf in leaves([given, named]) if _is_input(leaf)]
            return call_traced(traced, inputs if len(inputs) == len(expected) else expected, self.compiled_)

        return call_concrete

    def trace_(
        self, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> tuple[Traced, list[Tensor]] | None:
        state = runtime()
        given = map_leaves(_as_input, [list(arguments), dict(keywords)])
        flat = leaves(given)
        inputs = [leaf for leaf in flat if _is_input(leaf)]
        graph = state.graph
        if graph.is_eager:
            state.startup.start()
        context = () if graph.is_eager else (state.outermost, graph.colocations, _functions_in_scope(graph))
        key = (context, *state.variable_creators, *keywords, *map(_signature, flat))
        if key not in self.traces_:
            if len(self.traces_) >= _MOST_TRACES:
                return None

            variables = [leaf for leaf in flat if type(leaf) is ResourceVariable]
            kinds = (
                *keywords,
                *("variable" if type(leaf) is ResourceVariable else _signature(leaf) for leaf in flat),
            )
            earlier = self.passed_.setdefault(kinds, [])

            def body(parameters: list[Tensor]) -> Value:
                _pass_variables(variables, earlier)
                if any(name != name.lower() for name in parameter_names(self.python_function)):
                    runtime().graph.named_parameters.clear()
                remaining = iter(parameters)
                positional, named = map_leaves(
                    lambda leaf: next(remaining) if _is_input(leaf) else leaf, given
                )
                return apply(self.python_function, positional, named)

            made_before = state.variables_made
            settings = state.state(FunctionSettings)
            is_compiling = settings.is_compiling or bool(self.compiled_)
            with replacing(state, library_depth=0), replacing(settings, is_compiling=is_compiling):
                traced = trace_function(self.name_, body, inputs, autograph=self.autograph_)
                # The trace that makes variables holds their initializers, and is not the one that runs.
                if state.variables_made > made_before and not self.traces_ and state.outermost.is_eager:
                    traced = trace_function(self.name_, body, inputs, autograph=self.autograph_)
            if state.behaviour.traces_remember_passed_variables:
                earlier.append(variables)
            self.traces_[key] = (traced, flat)  # Keeping the arguments keeps their ids from being reused.
        return self.traces_[key][0], inputs


def _pass_variables(variables: list[ResourceVariable], earlier: list[list[ResourceVariable]]) -> None:
    """A variable is a parameter, used or not.

    TensorFlow reuses a trace for variables of the same shapes. Wherever that trace names a variable that
    was passed to it, even through a closure, it then gets the one that is passed now.
    """
    graph = runtime().graph
    stand_ins = [captured(variable.handle_) for variable in variables]
    graph.named_parameters.update(stand_in.node_ for stand_in in stand_ins)
    is_first = True
    for before in earlier:
        alike = list(map(_is_alike, before, variables))
        if False in alike:
            continue
        for old, stand_in in zip(before, stand_ins, strict=True):
            if old.handle_.output_ in graph.captures:
                continue
            graph.aliases[old.handle_.output_] = stand_in if is_first and all(alike) else None
        if all(alike):
            return
        is_first = False


def _shape(variable: Variable) -> tuple[int, ...] | None:
    return variable.initial_value.shape_ if isinstance(variable.initial_value, Tensor) else None


def _is_alike(a: Variable, b: Variable) -> bool | None:
    if a is b:
        return True
    pairs: list[tuple[object, object]] = [(a.dtype_, b.dtype_), (_shape(a), _shape(b))]
    pairs.append((settled(a.trainable), settled(b.trainable)))
    if any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return False
    return None if any(None in pair for pair in pairs) else True


def _functions_in_scope(graph: GraphBuilder) -> Hashable:
    return id(graph.devices) if graph.devices is not None and graph.devices.merged is None else None


def _as_specified(value: Value, spec: Value) -> Value:
    if not isinstance(spec, TensorSpec) or isinstance(value, Operand) or value is None:
        return value
    return convert(value, dtype_name(spec.dtype))


def _as_input(leaf: Value) -> Value:
    if isinstance(leaf, TensorSpec):
        return opaque(dtype=dtype_name(leaf.dtype))
    return convert(leaf) if isinstance(leaf, Array) else leaf


def _is_input(leaf: Value) -> bool:
    return isinstance(leaf, Tensor)


def _signature(leaf: Value) -> Hashable:
    if isinstance(leaf, Tensor):
        return ("tensor", leaf.dtype_)
    if isinstance(leaf, Unknown):
        return "unknown"
    return (id(type(leaf)), leaf) if type(leaf) in PRIMITIVES else id(leaf)

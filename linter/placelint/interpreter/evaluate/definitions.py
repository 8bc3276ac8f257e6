"""`def` and `class` statements, and decorators."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from types import MethodType

from placelint.interpreter.evaluate.expressions import (
    evaluate,
    evaluate_items,
    evaluate_keywords,
    make_function,
)
from placelint.interpreter.objects.attributes import is_visible
from placelint.interpreter.objects.callbacks import note_callback
from placelint.interpreter.objects.calls import apply
from placelint.interpreter.objects.context_managers import Entered
from placelint.interpreter.objects.escaped_code import FINALIZER
from placelint.interpreter.objects.functions import ANY_KEYWORDS, UserFunction
from placelint.interpreter.state.callbacks import Handing
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.machine import current, was_thrown
from placelint.interpreter.values import (
    PRIMITIVES,
    Model,
    ModuleName,
    Unknown,
    UnknownBase,
    Value,
    is_user_class,
)
from placelint.interpreter.values.effects import Effect
from placelint.syntax import tree

HASH = "its hash"  # The key under which the result of `hash` keeps the real one.
_SOUNDS_LIKE_A_PROPERTY = re.compile(r"property|reify|lazy_?attr", re.IGNORECASE)
_IMPLICITLY_WRAPPED = {
    "__new__": staticmethod,
    "__init_subclass__": classmethod,
    "__class_getitem__": classmethod,
}
# `__del__` would run at the garbage collector's whim, and models need room for their own attributes.
# `__class__` would run whenever the interpreter itself calls `isinstance`.
_DROPPED = ("__del__", "__slots__", "__class__")


def _makes_a_property(decorator: Unknown) -> bool:
    """A name only makes it the likelier reading, so that no error rests on the name."""
    machine = current()
    if Effect.MAKES_PROPERTY in machine.library.effects_of(decorator.origin):
        return True
    if not any(_SOUNDS_LIKE_A_PROPERTY.search(step.last_name) for step in decorator.origin.chain()):
        return False
    return machine.decide(decorator.derive("makes a property"))


class Decorated(Model):
    """A function behind an unknown decorator, which may supply its arguments and open scopes around it."""

    def __init__(self, function: Value, decorator: Unknown) -> None:
        self.__wrapped__ = function
        self.__decorator = decorator
        self.__values: dict[int, tuple[Value, Value]] = {}

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        if instance is None:
            return self
        if not _makes_a_property(self.__decorator):
            return MethodType(self, instance)
        if id(instance) not in self.__values:
            self.__values[id(instance)] = (instance, self(instance))
        value = self.__values[id(instance)][1]
        return Unknown(self.__decorator.origin) if type(value) in PRIMITIVES else value

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        with Entered(self.__decorator):
            return apply(self.__wrapped__, arguments, {**keywords, ANY_KEYWORDS: None})
        return Unknown("what a decorator gives after a failure")


def run_definition(node: tree.Def | tree.Class, frame: Frame) -> None:
    name = node.name
    is_costly = isinstance(node, tree.Class) or node.decorators
    module = frame.module
    if is_costly and module.is_lazy and frame.variables is module.variables and name not in frame.variables:
        frame.variables[name] = module.define_later(lambda top: _define(node, top))
    else:
        frame.machine.store(frame.owner_of(name), name, _define(node, frame))


def _define(node: tree.Def | tree.Class, frame: Frame) -> Value:
    return _define_function(node, frame) if isinstance(node, tree.Def) else _define_class(node, frame)


def _decorate(value: Value, decorators: Sequence[tuple[tree.Expression, Value]], frame: Frame) -> Value:
    plain, outermost_unseen = value, None
    for node, decorator in reversed(decorators):
        frame.node = node
        result = decorator if isinstance(decorator, Unknown) else apply(decorator, (value,), {})
        if not isinstance(result, Unknown):
            value = result
        elif callable(value) and not isinstance(value, type):
            value = Decorated(value, result)
            outermost_unseen = result
    if outermost_unseen is not None and not frame.is_class_body:
        note_callback(plain, Handing.DECORATOR, outermost_unseen.origin)
    return value


def _define_function(node: tree.Def, frame: Frame) -> Value:
    decorators = [(decorator, evaluate(decorator, frame)) for decorator in node.decorators]
    return _decorate(make_function(node, frame), decorators, frame)


def _define_class(node: tree.Class, frame: Frame) -> Value:
    machine = frame.machine
    decorators = [(decorator, evaluate(decorator, frame)) for decorator in node.decorators]
    bases, keywords = evaluate_items(node.bases, frame), evaluate_keywords(node.keywords, frame)
    cell = Frame(frame.module, {}, frame.closure())
    body = Frame(frame.module, {"__module__": frame.module.name, "__qualname__": node.name}, cell)
    body.is_class_body, body.node, body.caller = True, node, frame
    machine.frame = body
    try:
        machine.execute(node.body, body)
    finally:
        machine.frame = frame
    frame.node = node
    cls = cell.variables["__class__"] = make_class(node.name, bases, body.variables, keywords)
    machine.classes[frame.site(node)] = cls
    return _decorate(cls, decorators, frame)


def _hashing(method: UserFunction) -> Value:
    """Python's own containers need an integer."""

    def compute(instance: Value) -> Value:
        result = method(instance)
        return result.derived.get(HASH, 0) if isinstance(result, Unknown) else result

    return compute


def _intercepting(method: UserFunction) -> Value:
    """The interpreter's own questions, such as `isinstance`, must not run the user's hook."""

    def get(instance: Value, name: str) -> Value:
        return object.__getattribute__(instance, name) if name.startswith("__") else method(instance, name)

    return get


def _is_metaclass(base: Value) -> bool:
    return isinstance(base, type) and issubclass(base, type)


def make_class(
    name: str, bases: Sequence[Value], body: Mapping[str, Value], keywords: Mapping[str, Value]
) -> Value:
    machine = current()
    machine.spend(20 + sum(len(base.__mro__) for base in bases if isinstance(base, type)))
    namespace = {key: value for key, value in body.items() if key not in _DROPPED}
    if "__iter__" in body and type(body.get("next")) is UserFunction:
        namespace.setdefault("__next__", body["next"])  # An iterator that was written for Python 2.
    if "__del__" in body:
        namespace[FINALIZER] = body["__del__"]
    namespace["__module__"] = ModuleName(namespace.get("__module__", ""))
    for special, wrapper in _IMPLICITLY_WRAPPED.items():
        if type(namespace.get(special)) is UserFunction:
            namespace[special] = wrapper(namespace[special])
    if type(namespace.get("__hash__")) is UserFunction:
        namespace["__hash__"] = _hashing(namespace["__hash__"])
    if type(namespace.get("__getattribute__")) is UserFunction and not any(map(_is_metaclass, bases)):
        namespace["__getattribute__"] = _intercepting(namespace["__getattribute__"])
    options = dict(keywords)
    metaclass = options.pop("metaclass", type)
    if not isinstance(metaclass, type) or not is_visible(metaclass):
        metaclass = type
    known = [base for base in bases if isinstance(base, type) and is_visible(base) and base is not object]
    if any(base is not object and all(base is not other for other in known) for base in bases):
        known += [] if any(issubclass(base, UnknownBase) for base in known) else [UnknownBase]
    for base in known:
        if issubclass(type(base), metaclass):
            metaclass = type(base)
        elif not issubclass(metaclass, type(base)):
            # A model may have a metaclass that the real class lacks, so the conflict is not the program's.
            metaclass = type(metaclass.__name__, (metaclass, type(base)), {})
    for attempt in (known, [base for base in known if base is not UnknownBase][:1], [UnknownBase]):
        try:
            cls = metaclass(name, tuple(attempt), dict(namespace), **options)
            if "__slots__" in body and isinstance(cls, type) and is_user_class(cls):
                type.__setattr__(cls, "__slots__", body["__slots__"])
            return cls
        except Exception as error:
            if was_thrown(error):
                raise
            metaclass, options = type, {}
    return Unknown(name)

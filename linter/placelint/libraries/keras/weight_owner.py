"""What layers and metrics share: a name, a dtype and `add_weight`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from placelint.interpreter.modelling import (
    MORE,
    ElementType,
    Unknown,
    UserFunction,
    Value,
    is_user_class,
    more,
)
from placelint.libraries.keras.keras_object import KerasObject, automatic_name
from placelint.libraries.keras.settings import KerasSettings
from placelint.libraries.keras.weights import (
    Constraints,
    KerasVariable,
    Weight,
    make_weight,
    share_among_replicas,
)
from placelint.tensorflow.api.module import attributes
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.variables import Variable

_NAME_FIRST = ("name", "shape", "dtype", "initializer", "regularizer", "trainable")
_SHAPE_FIRST = ("shape", "initializer", "dtype", "trainable")


def is_users(function: Value) -> bool:
    """Whether a regularizer or a constraint is code that the user wrote."""
    return isinstance(function, UserFunction) or is_user_class(type(function))


class WeightOwner(KerasObject):
    """The part of a layer or a metric that has `add_weight`."""

    made_: Sequence[Weight] = ()  # By `add_weight`.
    name_: Value = None
    dtype_policy_: Value = None
    has_unseen_weights_ = False  # The real class has weights that the model does not make.

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        self.configure_(arguments, keywords)
        settings = runtime().state(KerasSettings)
        self.made_ = []
        name = self.option_("name")
        self.name_ = automatic_name(self) if name is None else name
        given = self.option_("dtype")
        self.dtype_policy_ = settings.policy if given is None else given
        if self.dtype_policy_ is None:
            self.dtype_policy_ = settings.floatx

    @property
    def name(self) -> Value:
        return self.name_

    @name.setter
    def name(self, name: Value) -> None:
        self.name_ = name

    @property
    def dtype(self) -> str | Unknown:
        policy = getattr(self.dtype_policy_, "name", self.dtype_policy_)
        is_mixed = isinstance(policy, str) and policy.startswith("mixed_")
        return "float32" if is_mixed else dtype_name(policy) or Unknown(ElementType())

    variable_dtype = dtype

    @property
    def compute_dtype(self) -> str | Unknown:
        policy = getattr(self.dtype_policy_, "name", self.dtype_policy_)
        return dtype_name(policy.removeprefix("mixed_") if isinstance(policy, str) else policy) or Unknown(
            ElementType()
        )

    def add_weight(self, /, *arguments: Value, **keywords: Value) -> Weight:
        is_by_shape = self.generation_.add_weight_takes_shape_first and not (
            arguments and isinstance(arguments[0], str)
        )
        given = dict(zip(_SHAPE_FIRST if is_by_shape else _NAME_FIRST, arguments, strict=False))
        if any(each is MORE for each in arguments) or any(not name.isidentifier() for name in keywords):
            given = {
                "dtype": Unknown(ElementType()),
                "trainable": Unknown("trainable"),
                "name": Unknown("a name"),
            } | given
        return self.weight_(
            **{name: value for name, value in (given | keywords).items() if name.isidentifier()}
        )

    add_variable = add_weight

    def weight_(
        self,
        name: Value = None,
        shape: Value = None,
        dtype: Value = None,
        initializer: Value = None,
        trainable: Value = True,
        regularizer: Value = None,
        **options: Value,
    ) -> Weight:
        weight = self.create_(
            name,
            regularizer,
            shape=shape,
            dtype=self.dtype if dtype is None else dtype,
            initializer=initializer,
            trainable=True if trainable is None else trainable,
            partitioner=options.get("partitioner"),
        )
        share_among_replicas(weight, options.get("aggregation"), options.get("synchronization"))
        if is_users(options.get("constraint")) and isinstance(weight, Variable):
            runtime().state(Constraints)[weight] = options["constraint"]
        self.made_ = [*self.made_, weight if isinstance(weight, Variable) else more()]
        return weight

    def create_(self, name: Value, regularizer: Value, **options: Value) -> Weight:
        if options.pop("partitioner") is not None:
            may_have_made_variables()
            return Unknown("a partitioned variable")
        return make_weight(self.generation_, name, **options)

    def parts_(self) -> Iterable[Value]:
        """The weights, layers and metrics among its attributes."""
        return attributes(self)

    def own_weights_(self) -> list[Weight]:
        kind = KerasVariable if self.generation_.wraps_variables else Variable
        held = [part for part in self.parts_() if part is MORE or isinstance(part, kind)]
        return [*self.made_, *held, *([more()] if self.has_unseen_weights_ else [])]

"""`tf.DeviceSpec`."""

from __future__ import annotations

from placelint.graph.devices import ANYWHERE, UNKNOWN, DeviceName
from placelint.graph.nodes import DeviceScope, Node
from placelint.interpreter.modelling import Model, Unknown, Value, current
from placelint.source import HOLE
from placelint.tensorflow.runtime.graph_builder import WRITTEN_QUESTION_MARK, ask_for, device_text
from placelint.tensorflow.runtime.placing import reject
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import Rejection

_FIELDS = ("job", "replica", "task", "device_type", "device_index")


def _field(value: Value, kind: type) -> Value:
    if value is None or (type(value) is kind and HOLE not in str(value)):
        return value
    return int(value) if kind is int and isinstance(value, str) and value.isdecimal() else UNKNOWN


@models("DeviceSpec")
class DeviceSpec(Model):
    """`tf.DeviceSpec`: a device name as five fields, any of which may be unknown."""

    def __init__(
        self,
        job: Value = None,
        replica: Value = None,
        task: Value = None,
        device_type: Value = None,
        device_index: Value = None,
    ) -> None:
        self.job, self.replica, self.task = job, replica, task
        is_lower_case = isinstance(device_type, str) and device_type in ("cpu", "gpu")
        self.device_type = device_type.upper() if is_lower_case else device_type
        self.device_index = device_index

    @property
    def name_(self) -> DeviceName:
        kinds = (str, int, int, str, int)
        return DeviceName._make(
            _field(getattr(self, name), kind) for name, kind in zip(_FIELDS, kinds, strict=True)
        )

    @staticmethod
    def of_(name: DeviceName) -> DeviceSpec:
        spec = DeviceSpec()
        vars(spec).update(
            (field, Unknown(f"a device's {field}") if value == UNKNOWN else value)
            for field, value in zip(_FIELDS, name, strict=True)
        )
        return spec

    @staticmethod
    def from_string(spec: Value) -> DeviceSpec:
        name = runtime().parse_device(spec) if isinstance(spec, str) else ANYWHERE
        if name is None:
            reject(Rejection("malformed-name", current().stack(), spec), ValueError("Unknown attribute"))
        return DeviceSpec.of_(name or ANYWHERE)

    @staticmethod
    def assign_(node: Node, device: Value) -> None:
        """`Operation._set_device`. The call takes the place of the op's scopes in messages."""
        text = "" if device is None else text_of(device)
        node.requested = ANYWHERE
        ask_for(node, text.replace(UNKNOWN, WRITTEN_QUESTION_MARK))
        node.device_scope = DeviceScope(text.replace(HOLE, UNKNOWN), current().stack()) if text else None

    def parse_from_string(self, spec: Value) -> DeviceSpec:
        vars(self).update(vars(self.from_string(spec)))
        return self

    def to_string(self) -> str:
        name = self.name_
        return str(name).replace(UNKNOWN, HOLE) if UNKNOWN not in (name.job, name.type) else device_text(name)

    __str__ = to_string

    def make_merged_spec(self, dev: Value) -> DeviceSpec:
        return DeviceSpec.of_(self.name_.overlay(dev.name_ if isinstance(dev, DeviceSpec) else ANYWHERE))

    def merge_from(self, dev: Value) -> None:
        vars(self).update(vars(self.make_merged_spec(dev)))

    def replace(self, **fields: Value) -> DeviceSpec:
        return DeviceSpec(**{name: getattr(self, name) for name in _FIELDS} | fields)

    def __eq__(self, other: object) -> Value:
        if not isinstance(other, DeviceSpec):
            return False
        is_known = self.name_.is_known and other.name_.is_known
        return self.name_ == other.name_ if is_known else Unknown("whether two devices are the same")

    def __hash__(self) -> int:
        return hash(self.name_)


def text_of(device: Value) -> str:
    """A device that the user's code supplies, with a hole for whatever is unknown."""
    return (
        device.to_string() if isinstance(device, DeviceSpec) else device if isinstance(device, str) else HOLE
    )


@models("python.distribute.device_util.canonicalize")
def _canonicalize(d: Value, default: Value = None) -> Value:
    """The name with every field filled in, from `default` and then from the first local CPU."""
    name = DeviceName(
        job="localhost" if runtime().outermost.is_eager else None, replica=0, task=0, type="CPU", id=0
    )
    for given in (d,) if default is None else (default, d):
        parsed = None if HOLE in text_of(given) else runtime().parse_device(text_of(given))
        if parsed is None:
            return HOLE
        name = name.overlay(parsed)
    return DeviceSpec.of_(name).to_string()

"""Everything outside the project, as the interpreter asks for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property

from placelint.interpreter.modelling import (
    Effect,
    Imported,
    MachineFact,
    Origin,
    ProcessEnd,
    Result,
    Unknown,
    Value,
    collect,
    current,
    get_attribute,
    sources_of,
)
from placelint.libraries.effects import effects_of, is_listed, is_restored
from placelint.libraries.file_writes import may_write, note_writes
from placelint.libraries.launch import Launch
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.thread_activity import sleep
from placelint.source import Source
from placelint.tensorflow.runtime import unknown_calls
from placelint.tensorflow.runtime.namespace import CatalogModule
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import Assumptions, Runtime
from placelint.tensorflow.runtime.unseen_code import holds_tensorflow_objects, note_call

_PACKAGES = ("tensorflow", "keras", "tf_keras", "tf_slim")
_STATE_WORDS = ("DEFINE_", "able_v2", "able_eager", "able_resource", "set_soft", "set_visible", "environ")
_CHANGES_STATE = re.compile(
    r"^(?!\s*#)(?:[\w.]*\b(?:DEFINE_\w+|(?:dis|en)able_(?:v2_behavior|eager_execution|resource_variables)"
    r"|set_soft_device_placement|set_visible_devices)\("
    r"|.*\benviron(?:\[.*\] *=[^=]|\.(?:setdefault|update)\())",
    re.MULTILINE,
)
_DEVICE_FILES = ("/dev/", "/proc/", "/sys/")


def _is_about_the_machine(argument: Value) -> bool:
    """Whether a call that only reads or parses this argument gives an answer about the machine."""
    if isinstance(argument, Unknown):
        origin = argument.origin
        return isinstance(origin.root, MachineFact) or Effect.ASKS_THE_MACHINE in effects_of(origin)
    return isinstance(argument, str) and argument.startswith(_DEVICE_FILES)


def _replace_process() -> None:
    """Mostly a program starts itself again, so the analysis goes on."""
    machine = current()
    if not machine.presume(machine.site(), "the program comes back from `{}` in the same state"):
        raise ProcessEnd


class Libraries:
    def __init__(self, assumptions: Assumptions, arguments: Sequence[str] | None, program: str) -> None:
        self._assumptions = assumptions
        self._python = PythonLibrary(arguments, program, assumptions.release or assumptions.version)
        self._python.environ.launch = Launch(
            None if assumptions.has_unknown_caller else assumptions.hardware,
            assumptions.rank,
            self._python.environ.get,
            sets_variables=assumptions.has_rank_variables,
        )
        self._modules: dict[str, CatalogModule] = {}
        # TensorFlow's own code does not use the public names, so it never sees a patch of one.
        self._unpatched_modules: dict[str, CatalogModule] = {}
        self._paths: dict[str, Value] = {}

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self._assumptions, self._python, self._api)

    def _api(self, path: str) -> Value:
        if path not in self._paths:
            top, *names = (path if path.startswith(("keras.", "tf_")) else f"tensorflow.{path}").split(".")
            value = CatalogModule(top, self._unpatched_modules)
            for name in names:
                value = get_attribute(value, name)
            self._paths[path] = value
        return self._paths[path]

    def _package(self, name: str) -> CatalogModule:
        return self._modules.setdefault(name, CatalogModule(name, self._modules))

    def module(self, name: str, *, shadowed: bool) -> Value:
        if (
            name in _PACKAGES
            and (name == "tensorflow" or not shadowed)
            and self.runtime.catalog.has_module(name)
        ):
            self.runtime.switches.note_import(name)
            return self._package(name)
        if name == "tf_keras" and not shadowed:  # Before Keras 3, it is a copy of TensorFlow's own Keras.
            return get_attribute(self.module("tensorflow", shadowed=False), "keras")
        return self._python.module(name, shadowed=shadowed)

    def is_described(self, package: str) -> bool:
        return is_listed(package)

    def must_run_at_import(self, source: Source) -> bool:
        text = source.text
        return any(word in text for word in _STATE_WORDS) and _CHANGES_STATE.search(text) is not None

    def effects_of(self, origin: Origin) -> Effect:
        return effects_of(origin)

    def may_write_files(self, callee: Origin) -> bool:
        return may_write(callee)

    def call_unknown(
        self, callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        given = [*arguments, *keywords.values()]
        sources = sources_of([callee, *given])
        note_writes(callee.origin, given)
        if type(callee.origin) is Imported and callee.origin.path == "time.sleep":
            sleep()
        if type(callee.origin) is Imported and callee.origin.path.startswith("os.exec"):
            _replace_process()
        if type(callee.origin) is Result and callee.origin.is_within("joblib.Parallel") and arguments:
            collect(arguments[0])  # It is a generator, which hands `delayed` the functions to run.
        if is_restored(callee.origin):
            if holds_tensorflow_objects(given):
                callee = Unknown(f"an object that `{callee.origin.root}` restored", callee.sources)
            else:
                note_call(callee.origin, given)
        if Effect.BUILDS in effects_of(callee.origin):
            current().unknown_calls[str(callee.origin)] += 1
            scope = unknown_calls.scope_on_unknown_graph(callee, arguments, keywords)
            if scope is not None:
                return scope
            unknown_calls.allow_for_call(callee, given, sources)
        elif any(map(_is_about_the_machine, given)):
            return Unknown(MachineFact(f"what {callee.origin} says of the machine"), sources)
        return Unknown(callee.origin.result(current().site()), sources)

    def write_unknown(self, name: str | None) -> None:
        unknown_calls.allow_for_write(name)

    def unknown_scope(self, manager: Unknown) -> AbstractContextManager[object]:
        may_set_devices = Effect.MAY_SET_DEVICES in effects_of(manager.origin)
        return unknown_calls.scope_of(manager) if may_set_devices else nullcontext()

    @contextmanager
    def outside_all_scopes(self) -> Iterator[None]:
        state = self.runtime
        cleared: dict[str, Value] = {
            "devices": None,
            "colocations": (),
            "control_inputs": (),
            "name_prefix": "",
        }
        with (
            replacing(state, entered=[], open_scopes=[], variable_creators=[], library_depth=0),
            replacing(state.global_graph, **cleared),
            replacing(state.eager, **cleared),
        ):
            yield

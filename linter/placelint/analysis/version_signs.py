"""What a file's runs show about whether another version of TensorFlow could judge it otherwise."""

from __future__ import annotations

from dataclasses import dataclass

from placelint.analysis.runs import Run
from placelint.graph.nodes import Node
from placelint.interpreter.evaluate.modules import SourceModule
from placelint.interpreter.evaluate.text_facts import once_a_source
from placelint.source import Source

_CHOICES = (
    *("jit_compile", "experimental_compile"),
    *("set_memory_growth", "set_visible_devices", "_device_configuration", "_parallelism_threads"),
)


@dataclass
class VersionSigns:
    uses_keras_3: bool = False
    could_fail: bool = False  # It chooses devices, a layout or compilation.
    lacks_a_name: bool = False  # The program stopped at something that this version does not have.

    def add(self, run: Run) -> None:
        trace, state = run.trace, run.runtime
        self.uses_keras_3 |= state.has_used_keras_3
        self.lacks_a_name |= not state.assumptions.has_unknown_caller and isinstance(
            run.machine.aborted_by, AttributeError | ImportError
        )
        self.could_fail = self.could_fail or bool(
            trace.scopes
            or trace.strategies
            or trace.refused_layouts
            or any(map(_makes_a_choice, run.machine.importer.modules.values()))
            or any(_is_particular(node) for graph in state.graphs for node in graph.nodes)
            or any(_is_particular(node) for execution in trace.executions for node in execution.nodes)
        )


def _makes_a_choice(module: object) -> bool:
    """Read from the text, since Keras also compiles and looks at devices unasked, and may decline to."""
    return isinstance(module, SourceModule) and _names_a_choice(module.source)


@once_a_source
def _names_a_choice(source: Source) -> bool:
    return any(word in source.text for word in _CHOICES)


def _is_particular(node: Node) -> bool:
    return str(node.attrs.get("data_format", "")).startswith("NC") or node.op.startswith("Cudnn")

"""Which TensorFlow a file is written for, from the names that it uses."""

from __future__ import annotations

import re

from placelint.project.index.keras_versions import keras_marks
from placelint.project.index.outline import Mark
from placelint.project.index.version_guards import VersionGuards

_ONLY_IN_1 = (
    r"(?:contrib|Session|InteractiveSession|ConfigProto|GPUOptions|GraphKeys|placeholder|get_variable"
    r"|variable_scope|get_variable_scope|(?:global|local)_variables_initializer|initialize_all_variables"
    r"|(?:global|trainable)_variables|(?:get|reset)_default_graph|get_collection|add_to_collection|app|flags"
    r"|logging|layers|colocate_with|enable_eager_execution|assign|assign_add|random_normal|random_uniform"
    r"|truncated_normal|set_random_seed|train\.(?:\w+Optimizer|Saver|Server|Supervisor|replica_device_setter"
    r"|MonitoredTrainingSession|MonitoredSession|get_or_create_global_step))\b"
)
_ONLY_IN_2 = re.compile(
    r"jit_compile *=|\.config\.(?:list_(?:physical|logical)_devices|set_visible_devices|LogicalDevice)"
    r"|tf\.(?:optimizers\.|(?:losses|metrics)\.(?!Reduction\b)[A-Z])"
    r"|tf\.(?:random\.set_seed|summary\.create_file_writer)"
)
_PLAIN_IMPORT = re.compile(r"import +(?:[\w. ]+, *)*?tensorflow(?: +as +(\w+))? *(?=[\n,;])")
_CONTRIB_IMPORT = re.compile(r"tensorflow(?:\.contrib\b| +import +contrib\b)")
_COMPAT_IMPORT = re.compile(r"compat(?:\.| +import +)v[12] +as +(\w+)")
_COMPAT_ALIAS = re.compile(r"\n[ \t]*+(\w++) *= *\w+\.compat\.v[12] *(?=\n)")


def version_marks(text: str, code: str) -> int:
    """`code` is the text without its strings and comments."""
    guards = VersionGuards(text, code)
    return keras_marks(text, code, guards) | _tensorflow_marks(code, guards)


def _tensorflow_marks(code: str, guards: VersionGuards) -> int:
    if "tensorflow" not in code and "tf." not in code:
        return 0
    plain = {found[1] or "tensorflow" for found in _PLAIN_IMPORT.finditer(code)}
    compat = {*_COMPAT_IMPORT.findall(code), *_COMPAT_ALIAS.findall(code)} if "compat" in code else set()
    marks = (Mark.IMPORTS_PLAINLY if plain else 0) | (Mark.IMPORTS_COMPAT if compat else 0)
    if guards.leave_open(_ONLY_IN_2):
        marks |= Mark.NEEDS_VERSION_2
    if "contrib" in code and guards.leave_open(_CONTRIB_IMPORT):
        marks |= Mark.NEEDS_VERSION_1
    if any(_uses_old_names(alias, code, guards) for alias in plain - compat):
        marks |= Mark.NEEDS_VERSION_1
    elif not plain and not compat and _uses_old_names("tf", code, guards):
        marks |= Mark.BORROWS_VERSION_1_NAMES
    return marks


def _uses_old_names(alias: str, code: str, guards: VersionGuards) -> bool:
    use = re.compile(rf"{alias}\.(?<![\w.]{alias}\.){_ONLY_IN_1}(?! *=[^=])")
    return guards.leave_open(use) and not re.search(rf"\n[ \t]*+{alias} *=[^=].*(?<!,)\n", code)

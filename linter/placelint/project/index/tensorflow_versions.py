"""Which TensorFlow a file is written for, from the names that it uses."""

from __future__ import annotations

import re

from placelint.project.index.outline import Mark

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
)
_PLAIN_IMPORT = re.compile(r"import +(?:[\w. ]+, *)*?tensorflow(?: +as +(\w+))? *(?=[\n,;])")
_CONTRIB_IMPORT = re.compile(r"tensorflow(?:\.contrib\b| +import +contrib\b)")
_COMPAT_IMPORT = re.compile(r"compat(?:\.| +import +)v[12] +as +(\w+)")
_COMPAT_ALIAS = re.compile(r"\n[ \t]*+(\w++) *= *\w+\.compat\.v[12] *(?=\n)")
_GUARD = re.compile(
    r"(?i)version|hasattr|getattr|eagerly|\b(?:is_?|use_?|_)?tf_?v?[12](?![a-z0-9])|_v[12]\b|\bv[12]_"
)
_BRANCH = re.compile(r"\b(?:if|elif)\b")
_USES_EXAMINED = 50
_LINES_EXAMINED = 400


def version_marks(code: str) -> int:
    """`code` has no strings or comments."""
    if "tensorflow" not in code and "tf." not in code:
        return 0
    plain = {found[1] or "tensorflow" for found in _PLAIN_IMPORT.finditer(code)}
    compat = {*_COMPAT_IMPORT.findall(code), *_COMPAT_ALIAS.findall(code)} if "compat" in code else set()
    marks = (Mark.IMPORTS_PLAINLY if plain else 0) | (Mark.IMPORTS_COMPAT if compat else 0)
    if ("jit_compile" in code or ".config." in code) and _is_used_unguarded(_ONLY_IN_2, code):
        marks |= Mark.NEEDS_VERSION_2
    if "contrib" in code and _is_used_unguarded(_CONTRIB_IMPORT, code):
        marks |= Mark.NEEDS_VERSION_1
    if any(_uses_old_names(alias, code) for alias in plain - compat):
        marks |= Mark.NEEDS_VERSION_1
    elif not plain and not compat and _uses_old_names("tf", code):
        marks |= Mark.BORROWS_VERSION_1_NAMES
    return marks


def _uses_old_names(alias: str, code: str) -> bool:
    use = re.compile(rf"{alias}\.(?<![\w.]{alias}\.){_ONLY_IN_1}(?! *=[^=])")
    return _is_used_unguarded(use, code) and not re.search(rf"\n[ \t]*+{alias} *=[^=].*(?<!,)\n", code)


def _is_used_unguarded(use: re.Pattern[str], code: str) -> bool:
    uses = zip(range(_USES_EXAMINED), use.finditer(code), strict=False)
    return any(not _is_guarded(code, found.start()) for _, found in uses)


def _is_guarded(code: str, offset: int) -> bool:
    """Whether a `try` or a test of the version encloses the offset, or leaves its function early."""
    start = code.rfind("\n", 0, offset)
    line = code[start + 1 : code.find("\n", offset)]
    if _BRANCH.search(line) and _GUARD.search(line):
        return True
    depth, is_in_later_arm, has_left = _indent(line), False, False
    for _ in range(_LINES_EXAMINED):
        if start <= 0 or (depth == 0 and not is_in_later_arm):
            break
        end, start = start, code.rfind("\n", 0, start)
        line = code[start + 1 : end]
        statement, indent = line.strip(), _indent(line)
        if not statement or statement[0] in ")]}":
            continue
        if indent > depth:
            has_left |= statement.startswith("return")
            continue
        encloses = indent < depth or is_in_later_arm
        if encloses and statement.startswith(("try", "except")) and re.match(r"try *:|except\b", statement):
            return _catches_missing_names(code, start, indent)
        if (encloses or has_left) and _BRANCH.match(statement) and _GUARD.search(statement):
            return True
        depth, has_left = indent, False
        is_in_later_arm = encloses and statement.startswith(("else", "elif"))
    return False


def _catches_missing_names(code: str, start: int, indent: int) -> bool:
    handler = re.compile(rf"\n[ \t]{{{indent}}}(?:except|finally)\b.*").search(code, start)
    return bool(handler and re.search(r"except *:|Exception|AttributeError|ImportError|NotFound", handler[0]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

"""The names that code reads and binds, and those by which a file knows TensorFlow."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst
from libcst.helpers import get_full_name_for_node

from placelint.editing.parsed import Change, ParsedFile, Splice, descendants
from placelint.source import SHELL

_FRAMEWORKS = ("keras", "numpy", "tensorflow", "tf_keras")
_V1 = "tensorflow.compat.v1"


def mentioned(file: ParsedFile, node: cst.CSTNode) -> set[str]:
    return {
        each.value for each in descendants(node) if is_variable(file, each) and isinstance(each, cst.Name)
    }


def is_variable(file: ParsedFile, node: cst.CSTNode) -> bool:
    """Whether it is a name, other than that of an attribute or a keyword."""
    parent = file.parent(node)
    is_label = node is getattr(parent, "attr", None) or node is getattr(parent, "keyword", None)
    return isinstance(node, cst.Name) and not is_label


def targets(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """What the code assigns to, imports or defines. The bodies of its functions and classes do not count."""
    match node:
        case cst.FunctionDef() | cst.ClassDef():
            yield node.name
            return
        case cst.AssignTarget() | cst.AnnAssign() | cst.AugAssign() | cst.For() | cst.NamedExpr() | cst.Del():
            yield node.target
        case cst.AsName():
            yield node.name
        case cst.ImportAlias(asname=None):
            yield node.name
    for child in node.children:
        yield from targets(child)


def bound(file: ParsedFile, node: cst.CSTNode) -> set[str]:
    """With those whose attributes or items it sets."""
    return {name for target in targets(node) for name in mentioned(file, target)}


def imported(file: ParsedFile) -> set[str]:
    return {name for alias in file.every(cst.ImportAlias) for name in bound(file, alias)}


def frameworks(file: ParsedFile) -> set[str]:
    """The names that are imported from TensorFlow, Keras or NumPy."""
    names = set()
    for alias in file.every(cst.ImportAlias):
        module = getattr(file.parent(alias), "module", None) or alias.name
        if (get_full_name_for_node(module) or "").partition(".")[0] in _FRAMEWORKS:
            names |= bound(file, alias)
    return names


def visible(file: ParsedFile, statement: cst.CSTNode) -> list[str]:
    """The names that have been bound when the statement runs, the nearest first."""
    names: list[str] = []
    is_deferred = False  # A function may run after all that surrounds it.
    for node in file.outwards(statement):
        parent = file.parent(node)
        if isinstance(node, cst.FunctionDef) and node is not statement:
            names += [each.name.value for each in descendants(node.params) if isinstance(each, cst.Param)]
            is_deferred = True
        elif isinstance(node, cst.For) and node is not statement:
            names += sorted(mentioned(file, node.target))
        elif isinstance(node, cst.With) and node is not statement:
            names += sorted(name for item in node.items for name in bound(file, item))
        if isinstance(parent, cst.IndentedBlock | cst.Module):
            if is_deferred and isinstance(file.parent(parent), cst.ClassDef):
                continue
            block: list[cst.CSTNode] = list(parent.body)
            earlier = block if is_deferred else block[: block.index(node)] if node in block else []
            names += [name for each in reversed(earlier) for name in sorted(bound(file, each))]
    return list(dict.fromkeys(names))


def spelt(file: ParsedFile, code: str, at: cst.CSTNode) -> tuple[str, Change] | None:
    """The code with the file's own names for `$tf` and `$v1`, and the import that this needs, if any."""
    code = _quoted_alike(file, code)
    if "$tf" not in code and "$v1" not in code:
        return code, []
    names = _tensorflow_names(file, at)
    needed: Change = []
    if not names:
        if "tf" in mentioned(file, file.module) or (start := _place_for_import(file, at)) is None:
            return None
        names, needed = {"tensorflow": "tf"}, [Splice(start, start, "import tensorflow as tf\n")]
    main = names.get("tensorflow") or next(iter(names.values()))
    has_v1_names = re.search(rf"(?<![\w.]){main}\.(Session|colocate_with|get_variable)\(", file.text)
    v1 = names.get(_V1) or (main if has_v1_names else f"{main}.compat.v1")
    # `tf` is whichever the file's own scopes use.
    usual = next((name for name in names.values() if re.search(rf"\b{name}\.device\(", file.text)), main)
    return code.replace("$tf", usual).replace("$v1", v1), needed


def _quoted_alike(file: ParsedFile, code: str) -> str:
    """The code with the kind of quotes that the file prefers."""
    magics = (call for call in file.every(cst.Call) if _is_a_magic(call))
    generated = {argument.value for call in magics for argument in call.args}
    quotes = [string.quote for string in file.every(cst.SimpleString) if string not in generated]
    is_plain = "'" not in code and "\\" not in code
    return code.replace('"', "'") if is_plain and quotes.count("'") > quotes.count('"') else code


def _is_a_magic(call: cst.Call) -> bool:
    owner = call.func.value if isinstance(call.func, cst.Attribute) else None
    return isinstance(owner, cst.Name) and owner.value == SHELL


def _tensorflow_names(file: ParsedFile, at: cst.CSTNode) -> dict[str, str]:
    """By module: the name under which an import that has run by then binds it."""
    scopes = [node for node in file.outwards(at) if isinstance(node, cst.FunctionDef)]
    names: dict[str, str] = {}
    for alias in file.every(cst.ImportAlias):
        statement = file.parent(alias)
        home = next((node for node in file.outwards(alias) if isinstance(node, cst.FunctionDef)), None)
        is_earlier = file.span(alias) < file.span(at) or (home is None and bool(scopes))
        if not is_earlier or (home is not None and home not in scopes):
            continue
        module, name = alias.evaluated_name, alias.evaluated_alias
        if isinstance(statement, cst.ImportFrom):
            package = get_full_name_for_node(statement.module) if statement.module else ""
            module, name = f"{package}.{module}", name or module
        if module in ("tensorflow", _V1, "tensorflow.compat.v2"):
            names.setdefault(module, name or module)
    return names


def _place_for_import(file: ParsedFile, at: cst.CSTNode) -> int | None:
    """After the last import above the code, so that whatever must precede TensorFlow's import still does."""
    imports = [
        statement
        for statement in file.module.body
        if isinstance(statement, cst.SimpleStatementLine)
        and isinstance(statement.body[0], cst.Import | cst.ImportFrom)
        and file.span(statement)[1] < file.span(at)[0]
    ]
    return file.lines(imports[-1])[1] + 1 if imports else None

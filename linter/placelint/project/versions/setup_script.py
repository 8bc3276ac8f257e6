"""The requirements that a `setup.py` names, read from its syntax tree. It is never run."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator

_FIELDS = {"install_requires": False, "extras_require": True}  # Whether each is optional.
_ADDING = ("append", "extend", "insert", "update")
_MOST_NAMES_IN_A_ROW = 4
_LONGEST_TEXT = 10_000


def requirements_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each string that can reach a dependency field, and whether it is optional. Some name a file."""
    with warnings.catch_warnings(action="ignore"):
        script = _Script(ast.parse(text, "setup.py"))
    for field, is_optional in _FIELDS.items():
        for requirement in script.strings_given_to(field):
            yield requirement, is_optional


class _Script:
    def __init__(self, tree: ast.Module) -> None:
        self._values: dict[str, list[ast.expr]] = defaultdict(list)  # All that a name is given or returns.
        self._fields: dict[object, list[ast.expr]] = defaultdict(list)  # The same for keywords and keys.
        for node in ast.walk(tree):
            self._note(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._bind(target, value)
            case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._bind(target, value)
            case ast.withitem(value, ast.expr() as target) | ast.For(target, value):
                self._bind(target, value)
            case ast.Call(ast.Attribute(target, method), [*_, value]) if method in _ADDING:
                self._bind(target, value)
            case ast.FunctionDef(name):
                returns = (each.value for each in ast.walk(node) if isinstance(each, ast.Return))
                self._values[name] += filter(None, returns)
            case ast.keyword(field, value):
                self._fields[field].append(value)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant):
                        self._fields[key.value].append(value)

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            if isinstance(target.slice, ast.Constant):
                self._fields[target.slice.value].append(value)
            self._bind(target.value, value)
        elif isinstance(target, ast.Name):
            self._values[target.id].append(value)

    def strings_given_to(self, field: str) -> Iterator[str]:
        waiting: list[ast.AST] = list(self._fields[field])
        followed: set[str] = set()
        for node in waiting:
            match node:
                case ast.Name(name) | ast.Attribute(ast.Name("self"), name) if name not in followed:
                    waiting += self._values[name]
                    followed.add(name)
            if isinstance(node, ast.Name):
                continue
            if (text := self._text(node)) is not None:
                yield text
            elif isinstance(node, ast.Dict):
                waiting += node.values
            elif isinstance(node, ast.IfExp):
                waiting += (node.body, node.orelse)
            elif (path := self._joined_path(node)) is not None:
                yield path
            elif not isinstance(node, ast.Compare | ast.JoinedStr):
                waiting += ast.iter_child_nodes(node)

    def _joined_path(self, node: ast.AST) -> str | None:
        """The known end of `os.path.join(here, "requirements", "base.txt")`."""
        match node:
            case ast.Call(ast.Attribute(_, "join") | ast.Name("join"), [_, _, *_] as parts):
                return "/".join(filter(None, map(self._text, parts)))
        return None

    def _text(self, node: ast.AST, depth: int = _MOST_NAMES_IN_A_ROW) -> str | None:
        """A string, or one made of constants, such as `f"tensorflow=={TF_VERSION}"`."""
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name(name) if depth and self._values[name]:
                return self._text(self._values[name][0], depth - 1)
            case ast.FormattedValue(value):
                return self._text(value, depth)
            case ast.JoinedStr(parts):
                return self._filled("{}" * len(parts), "{}", parts, depth)
            case ast.BinOp(left, ast.Add(), right):
                return self._filled("{}{}", "{}", [left, right], depth)
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), right):
                return self._filled(
                    template, "%s", right.elts if isinstance(right, ast.Tuple) else [right], depth
                )
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), parts):
                return self._filled(template, "{}", parts, depth)
        return None

    def _filled(self, template: str, gap: str, parts: list[ast.expr], depth: int) -> str | None:
        for part in parts:
            text = self._text(part, depth)
            if text is None or len(template) > _LONGEST_TEXT:
                return None
            template = template.replace(gap, text, 1)
        return template

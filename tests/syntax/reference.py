"""Builds the lowered tree a second way, from `ast`, for tests to compare against."""

import ast
import re
import warnings

from placelint.source import Source
from placelint.syntax import tree
from placelint.syntax.unit import Unit

OPERATORS = dict(
    pair.split(":")
    for pair in re.split(
        ", ",
        "Add:+, Sub:-, Mult:*, Div:/, FloorDiv://, Mod:%, Pow:**, LShift:<<, RShift:>>, BitOr:|, BitAnd:&, "
        "BitXor:^, MatMult:@, UAdd:+, USub:-, Invert:~, Not:not, And:and, Or:or, Lt:<, Gt:>, LtE:<=, "
        "GtE:>=, Eq:==, NotEq:!=, In:in, NotIn:not in, Is:is, IsNot:is not",
    )
)
SHAPES = {ast.ListComp: "list", ast.SetComp: "set", ast.GeneratorExp: "generator"}
PLAIN = {  # The kind that an `ast` class lowers to, and the fields that carry over as they are.
    "Subscript": "Subscript value slice",
    "Slice": "Slice lower upper step",
    "Starred": "Starred value",
    "Tuple": "Tuple elts",
    "List": "List elts",
    "Set": "Set elts",
    "Name": "Name id",
    "Attribute": "Attribute value attr",
    "UnaryOp": "Unary op operand",
    "BoolOp": "Bool op values",
    "IfExp": "IfExp test body orelse",
    "Yield": "Yield value",
    "YieldFrom": "YieldFrom value",
    "Await": "Await value",
    "Expr": "Expr value",
    "Assign": "Assign targets value",
    "AugAssign": "AugAssign target op value",
    "Delete": "Delete targets",
    "Return": "Return value",
    "Raise": "Raise exc",
    "Assert": "Assert test",
    "Break": "Break",
    "Continue": "Continue",
    "While": "While test body orelse",
    "For": "For target iter body orelse",
    "AsyncFor": "For target iter body orelse",
    "With": "With items body",
    "AsyncWith": "With items body",
    "Try": "Try body handlers orelse finalbody",
    "TryStar": "Try body handlers orelse finalbody",
    "Match": "Match subject cases",
    "Import": "Import names",
    "MatchValue": "MatchValue value",
    "MatchAs": "MatchAs pattern name",
    "MatchOr": "MatchOr patterns",
    "MatchSequence": "MatchSequence patterns",
    "MatchStar": "MatchStar name",
}
ROWS = {
    "withitem": "context_expr optional_vars",
    "ExceptHandler": "type name body",
    "match_case": "pattern guard body",
    "alias": "name asname",
    "comprehension": "target iter ifs",
}


def is_dropped(node):
    is_text = isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
    return is_text or isinstance(node, ast.Pass | ast.Global | ast.Nonlocal)


class Reference:
    """Positions inside f-strings are None, since `ast` has them right only from Python 3.12."""

    def __init__(self, text):
        self.text = text
        self.lines = text.split("\n")
        self.starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        self.prefix = ""
        self.in_string = False

    def offset(self, line, column):
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode(errors="ignore"))

    def span(self, node):
        if self.in_string:
            return None, None
        start, end = (
            self.offset(node.lineno, node.col_offset),
            self.offset(node.end_lineno, node.end_col_offset),
        )
        if isinstance(node, ast.stmt) and self.text[end - 1] == ";":  # A block ends with its last statement.
            end = len(self.text[: end - 1].rstrip())
        return start, end

    def lower(self, node):
        if node is None:
            return None
        if isinstance(node, list):
            return tuple(self.lower(item) for item in node if not is_dropped(item))
        if isinstance(node, str):
            is_private = node.startswith("__") and not node.endswith("__") and "." not in node
            return self.prefix + node if is_private else node
        name = type(node).__name__
        if name in OPERATORS:
            return OPERATORS[name]
        if name in ROWS:
            return self.lower([getattr(node, field) for field in ROWS[name].split()])
        if name in PLAIN:
            kind, *names = PLAIN[name].split()
            fields = self.lower([getattr(node, field) for field in names])
        else:
            kind, *fields = self.reshape(node)
        return (kind, *self.span(node), *fields)

    def pairs(self, left, right):
        return tuple(zip(self.lower(left), self.lower(right), strict=True))

    def keywords(self, node):
        return tuple((keyword.arg, self.lower(keyword.value)) for keyword in node.keywords)

    def parameters(self, node):
        positional = [(each, tree.POSITIONAL_ONLY) for each in node.posonlyargs]
        positional += [(each, tree.POSITIONAL) for each in node.args]
        defaults = [None] * (len(positional) - len(node.defaults)) + node.defaults
        rows = [(*each, default) for each, default in zip(positional, defaults, strict=True)]
        rows.append((node.vararg, tree.VAR_POSITIONAL, None))
        rows += [(a, tree.KEYWORD_ONLY, b) for a, b in zip(node.kwonlyargs, node.kw_defaults, strict=True)]
        rows.append((node.kwarg, tree.VAR_KEYWORD, None))
        return tuple(
            (self.lower(each.arg), kind, self.lower(default)) for each, kind, default in rows if each
        )

    def part(self, node):
        if isinstance(node, ast.Constant):
            return node.value
        conversion = chr(node.conversion) if node.conversion > 0 else None
        return self.lower(node.value), conversion, self.lower(node.format_spec)

    def reshape(self, node):
        lower = self.lower
        match node:
            case ast.Constant():
                return "Const", node.value
            case ast.Call():
                return "Call", lower(node.func), lower(node.args), self.keywords(node)
            case ast.Dict():
                return "Dict", self.pairs(node.keys, node.values)
            case ast.BinOp():
                left, step = lower(node.left), (lower(node.op), lower(node.right))
                starts = {(each.lineno, each.col_offset) for each in (node, node.left)}
                if left[0] == "Binary" and len(starts) == 1:
                    return "Binary", left[3], (*left[4], step)
                return "Binary", left, (step,)
            case ast.Compare():
                return "Compare", lower(node.left), self.pairs(node.ops, node.comparators)
            case ast.JoinedStr():
                outer, self.in_string = self.in_string, True
                parts = tuple(filter(None, map(self.part, node.values)))
                self.in_string = outer
                return "FString", parts
            case ast.Lambda():
                return (
                    "Lambda",
                    self.parameters(node.args),
                    (("Return", *self.span(node.body), lower(node.body)),),
                )
            case ast.DictComp():
                pair = ("Tuple", None, None, lower([node.key, node.value]))
                return "Comprehension", "dict", pair, lower(node.generators)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return "Comprehension", SHAPES[type(node)], lower(node.elt), lower(node.generators)
            case ast.NamedExpr():
                return "Walrus", lower(node.target.id), lower(node.value)
            case ast.AnnAssign():
                return (
                    "AnnAssign",
                    lower(node.target),
                    self.text[slice(*self.span(node.annotation))],
                    lower(node.value),
                )
            case ast.If():
                arm, otherwise = lower([node.test, node.body]), lower(node.orelse)
                if otherwise and otherwise[0][0] == "If" and self.text.startswith("elif", otherwise[0][1]):
                    return "If", (arm, *otherwise[0][3]), otherwise[0][4]
                return "If", (arm,), otherwise
            case ast.ImportFrom():
                return "ImportFrom", lower(node.module) or "", node.level, lower(node.names)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return (
                    "Def",
                    lower(node.name),
                    self.parameters(node.args),
                    *lower([node.decorator_list, node.body]),
                )
            case ast.ClassDef():
                header = lower(node.name), lower(node.bases), self.keywords(node), lower(node.decorator_list)
                stem = node.name.lstrip("_")
                outer, self.prefix = self.prefix, stem and "_" + stem
                body = lower(node.body)
                self.prefix = outer
                return "Class", *header, body
            case ast.MatchSingleton():
                return "MatchValue", ("Const", *self.span(node), node.value)
            case ast.MatchMapping():
                return "MatchMapping", self.pairs(node.keys, node.patterns), lower(node.rest)
            case ast.MatchClass():
                keywords = tuple(zip(node.kwd_attrs, lower(node.kwd_patterns), strict=True))
                return "MatchClass", lower(node.cls), lower(node.patterns), keywords
        raise NotImplementedError(ast.dump(node))


def expected(text):
    with warnings.catch_warnings(action="ignore"):
        return Reference(text).lower(ast.parse(text).body)


def comparable(unit, item, in_string=False):
    """A lowered tree in the form of `expected`: bodies in place, and nothing that `ast` cannot tell."""
    if isinstance(item, tuple):
        return tuple(comparable(unit, each, in_string) for each in item)
    if not isinstance(item, tree.Syntax):
        return item
    kind = type(item).__name__
    start, end, *fields = (getattr(item, name) for name in item.__match_args__)
    if kind == "Def":
        fields.append(unit.code(item).body)
    elif kind == "Lambda":
        fields[1] = item.code.body
    elif kind == "Comprehension":
        del fields[3]
        if fields[0] == "dict":
            fields[1] = tree.Tuple(None, None, item.element.items)
    span = (None, None) if in_string else (start, end)
    return (kind, *span, *(comparable(unit, field, in_string or kind == "FString") for field in fields))


def actual(text):
    unit = Unit(Source("example.py", text))
    return comparable(unit, unit.body)

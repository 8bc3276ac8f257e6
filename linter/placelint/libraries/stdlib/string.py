"""`string`: its alphabets, and `Template`."""

from __future__ import annotations

import re
import string

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    Model,
    Value,
    current,
    is_vague,
    update,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE

_PLACEHOLDER = re.compile(r"\$(\$|\w+|\{\w+\})", re.ASCII)


class Template(Model):
    """`string.Template`. A subclass may have its own syntax, so its text is unknown."""

    def __init__(self, template: Value) -> None:
        self.template = template

    def substitute(self, mapping: Value = (), /, **keywords: Value) -> str:
        if type(self) is not Template or not isinstance(self.template, str) or is_vague(self.template):
            return HOLE
        values = update({}, [mapping], keywords)
        parts = _PLACEHOLDER.split(self.template)
        current().spend(len(parts))
        parts[1::2] = [
            "$" if name == "$" else modelling.to_text(modelling.get_item(values, name.strip("{}")))
            for name in parts[1::2]
        ]
        return modelling.join(parts)


def string_module(_library: PythonLibrary) -> LibraryModule:
    names = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation", "whitespace")
    return LibraryModule("string", {"Template": Template, **{name: getattr(string, name) for name in names}})

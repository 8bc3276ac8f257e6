"""The TensorFlow that a notebook installs for itself, with `!pip install` or `%tensorflow_version`."""

from __future__ import annotations

import re

from placelint.project.versions.allowed import Allowed
from placelint.project.versions.specifiers import allowed_by, dependency_from
from placelint.source import NotebookSource

# Not indented, since one under a condition may not run.
_INSTALL = re.compile(
    r"(?m)^[!%]? *(?:\S+ +-m +|uv +)?(?:pip3?|conda|mamba) +(?:-\S+ +)*install +([^#;&|\n]*)"
)
_COLAB_VERSION_1 = re.compile(r"(?m)^\s*%tensorflow_version +1")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|(\S+)""")


def installed_by(source: NotebookSource) -> Allowed:
    """By the first command that says. TensorFlow is imported once, so a later one seldom counts."""
    text = "\n".join(source.written).replace("\\\n", " ")
    for command in ["tensorflow<2"] if _COLAB_VERSION_1.search(text) else _INSTALL.findall(text):
        words = ("".join(word) for word in _WORD.findall(command))
        dependencies = filter(None, (dependency_from(word) for word in words if not re.search("[{$]", word)))
        if allowed := allowed_by(dependencies, is_implied=False):
            return allowed
    return {}

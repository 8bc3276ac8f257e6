import random
import subprocess

import pytest

from placelint.api import Options, Workspace
from placelint.project.files.path_patterns import Patterns

PIECES = [
    "a",
    "b",
    "ab",
    "*",
    "a*",
    "*b",
    "?",
    "**",
    "[ab]",
    "[!a]*",
    "*.py",
    "a.py",
    "*a*b*",
    "[^b].py",
    "\\a",
]
FOLDERS = ["", "a/", "b/", "ab/", "a/a/", "a/b/", "b/ab/", "ab/b/a/"]


def random_pattern(chance):
    body = "/".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 3])))
    return (
        chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + body + chance.choice(["", "", "/", " "])
    )


def test_the_files_left_out_are_those_that_git_ignores(folder):
    folder.write({f"{parent}{name}.py": "" for parent in FOLDERS for name in ("a", "b", "ab")})
    subprocess.run(["git", "init", "-q"], check=True)
    workspace = Workspace(Options(cache=False))
    for seed in range(150):
        chance = random.Random(seed)
        ignores = {
            name: "\n".join(random_pattern(chance) for _ in range(chance.randint(0, 4)))
            for name in (".gitignore", "a/.gitignore")
        }
        folder.write(ignores)
        listed = folder.spawn("git", "ls-files", "--others", "--exclude-standard", "*.py").out.split()
        project = workspace._open(["."], None)[0]
        assert sorted(map(project.files.shown, project.named)) == sorted(listed), ignores


@pytest.mark.parametrize(
    "pattern", ["[", "[z-a]", "a\\", "[]", "[!]", "(", "*a" * 40 + "b", "**/a/" * 30 + "b"]
)
def test_an_odd_pattern_neither_raises_nor_hangs(pattern):
    assert not Patterns("/top", [pattern]).covers("/top/" + "a/" * 40 + "a" * 200)

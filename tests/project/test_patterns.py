import random
import subprocess
import sys

import pytest

from cli.harness import CLEAN
from placelint.api import Options, Workspace
from placelint.project.files.cache import Cache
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
    "***",
    "a[!b]a",
    "[[:lower:]]",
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
    assert not Patterns("/top", [pattern], Cache(None)).covers("/top/" + "a/" * 40 + "a" * 200)


ODD_NAMES = r"a,b,c,1,A,-,],[,\,!,#a,!a,a ,a*,a],[a,d/a,d/x/a,dxa".split(",")  # noqa: SIM905
ODD_PATTERNS = r"""
    [[:digit:]] [![:alpha:]] [[:upper:][:digit:]] [[:punct:]] [[:nothing:]] [:alpha:] [a\]] [a\-c] [\\]
    [\a] []a] [!]a] [a-] [a-c] [^a-b] [a [ a\ \#a \!a a\* \[a a[*] d[!x]a /d[!x]a d?a d/** d/**/ /** **/a
    d/**/a d/*/a **/* *a*?* d**
""".split()  # noqa: SIM905


def test_classes_and_escapes_mean_what_they_do_to_git(folder):
    folder.write(dict.fromkeys(ODD_NAMES, ""))
    subprocess.run(["git", "init", "-q"], check=True)
    for pattern in [*ODD_PATTERNS, "a\\ ", "a\\  ", "a  ", "\\\\ "]:
        folder.write({".gitignore": pattern.encode()})
        listed = subprocess.run(
            ["git", "check-ignore", "-z", "--stdin"],
            input="\0".join(ODD_NAMES),
            capture_output=True,
            text=True,
        )
        patterns = Patterns("/top", [pattern], Cache(None))
        ours = [name for name in ODD_NAMES if patterns.covers(f"/top/{name}")]
        assert ours == listed.stdout.split("\0")[:-1], pattern


def test_a_cached_run_imports_no_parser_of_patterns_or_versions(folder):
    folder.write({".gitignore": "*.py[cod]", "requirements.txt": "tensorflow<2", "a.py": CLEAN})
    command = sys.executable, "-X", "importtime", "-m", "placelint", "check", "--jobs=1"
    first, second = folder.spawn(*command).err, folder.spawn(*command).err
    for package in ("pathspec", "packaging"):
        assert f" {package}\n" in first
        assert f" {package}\n" not in second

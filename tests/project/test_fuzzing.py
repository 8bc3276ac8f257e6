"""Whatever a user writes is either understood or refused with a message."""

import json
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cli.harness import notebook
from placelint.messages.baseline import format_baseline, parse_baseline
from placelint.messages.suppression import read_ignores
from placelint.project.config import config_file as config
from placelint.project.config.setting_values import read_entry
from placelint.project.errors import UsageError
from placelint.project.files.notebooks import read_notebook
from placelint.project.files.syntax_errors import syntax_error
from placelint.source import Source

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=10).map("".join)


def documents(keys, words):
    keys = st.sampled_from(keys)
    leaves = st.sampled_from([True, 1, -1, 2.22, *words])
    values = st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
        max_leaves=4,
    )
    return st.dictionaries(keys, values, max_size=2)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(inner)}" for key, inner in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


@seeded
@given(
    documents(
        [*config._LAYER_KEYS, *config._PROJECT_KEYS, "include", "no-kernel"],
        ["", "no-kernel", "gpu=1", "error", "a:b(", "'", "[", "\0", "**/", "x" * 300],
    )
)
def test_any_configuration(folder, table):
    folder.write({"pyproject.toml": f"tool.placelint = {as_toml(table)}"})
    outcome = folder.run("check")
    assert "internal error" not in outcome.err
    assert outcome.status == 0 or (outcome.status == 2 and "placelint: error: " in outcome.err)


@seeded
@given(texts("a", "b.py", "C:\\", "**", "1", "{[]}", "lambda", *":.(),='\0 é"))
def test_any_entry(text):
    try:
        assert read_entry(text).module in text
    except UsageError as problem:
        assert text in str(problem)


@seeded
@given(texts("%time ", "%%time", "%env ", "x", " = ", "if x:", "    ", '"""', "\n", "\r", *"%!?()\\#\f\0"))
def test_any_cell_becomes_python_line_for_line(cell):
    read = read_notebook(notebook(cell, "last = 1").encode())
    assert read.code.count("\n") == len(read.written)
    assert read.code.endswith("\nlast = 1\n")
    assert syntax_error(read.code) is None


@seeded
@given(documents(["path", "rule", "severity", "code", "count"], ["", "a\\b", "\ud800"]))
def test_any_baseline_that_is_read_can_be_written_back(changes):
    entry = {"path": "a.py", "rule": "no-kernel", "severity": "error", "code": "x", "count": 1} | changes
    counts = None
    with suppress(ValueError):
        counts = parse_baseline(json.dumps({"version": 1, "findings": [entry]}))
    assert counts is None or parse_baseline(format_baseline(counts.elements())) == +counts


@seeded
@given(
    texts("x = '# placelint: ignore'", "y = '''\n# placelint: ignore\n'''", "z = 1").map(str.strip), st.data()
)
def test_an_ignore_comment_is_read_whatever_surrounds_it(code, data):
    rules = data.draw(st.lists(st.sampled_from(["a", "b-c", "d_2"]), min_size=1, unique=True))
    blank = data.draw(texts(" ", "\t"))
    other = data.draw(st.sampled_from(["", "# noqa: E501 ", "# it's ", '# "']))
    comment = f"#{blank}placelint{blank}:{blank}ignore{blank}[{blank}{f',{blank}'.join(rules)}]"
    ignores = read_ignores(Source("a.py", f"{code} {other}{comment} {other}\n"))
    assert [(each.rule, each.span.line) for each in ignores] == [
        (rule, code.count("\n") + 1) for rule in rules
    ]

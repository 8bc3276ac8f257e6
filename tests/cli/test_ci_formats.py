"""What GitHub's and GitLab's documents ask of a report."""

import json
import re

import pytest

from cli.harness import CONFLICT, notebook, on_device
from placelint.output.line_hashes import LineHashes

MONOREPO = {
    ".git/HEAD": "",
    **{f"{name}/{file}": text for name in "ab" for file, text in (("t.py", CONFLICT), ("old.py", "print 1"))},
    "a/placelint.toml": "",
}
CALL = CONFLICT.split("\n")[6]


def report(folder, name, *arguments):
    return folder.run("check", "--output-format", name, *arguments)


def sarif_run(folder, *arguments):
    return report(folder, "sarif", *arguments).json["runs"][0]


def paths(folder, *arguments):
    """The first finding's, by each format."""
    location = sarif_run(folder, *arguments)["results"][0]["locations"][0]
    return {
        location["physicalLocation"]["artifactLocation"]["uri"],
        report(folder, "gitlab", *arguments).json[0]["location"]["path"],
        re.search("file=([^,]*)", report(folder, "github", *arguments).out)[1],
    }


@pytest.mark.parametrize(("start", "target"), [(".", "a"), ("a", "."), ("b", "../a"), ("..", "project/a")])
def test_paths_start_at_the_top_of_the_repository(folder, monkeypatch, start, target):
    monkeypatch.chdir(folder.write(MONOREPO).path / start)
    assert paths(folder, target) == {"a/t.py"}
    assert sarif_run(folder, target)["originalUriBaseIds"]["%SRCROOT%"]["uri"] == folder.path.as_uri() + "/"


@pytest.mark.parametrize("variable", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
@pytest.mark.parametrize(
    ("repositories", "expected"),
    [([], "a/b/t.py"), (["a"], "b/t.py"), ([".", "a/b"], "a/b/t.py")],
    ids=["an archive", "a checkout in a folder", "a submodule"],
)
def test_the_top_of_the_repository_in_a_job(folder, monkeypatch, variable, repositories, expected):
    folder.write({"a/b/t.py": CONFLICT, **{f"{each}/.git/HEAD": "" for each in repositories}})
    monkeypatch.setenv(variable, str(folder.path))
    monkeypatch.chdir("a/b")
    assert paths(folder) == {expected}


def test_gitlab_fingerprints_differ_between_projects_and_not_between_working_folders(folder, monkeypatch):
    def fingerprints(start):
        monkeypatch.chdir(folder.path / start)
        return {issue["fingerprint"] for issue in report(folder, "gitlab").json}

    folder.write(MONOREPO)
    assert len(fingerprints(".")) == 4
    assert fingerprints("a") | fingerprints("b") == fingerprints(".")
    before = fingerprints("a")
    folder.write({"a/old.py": "\n\nprint 1"})
    assert fingerprints("a") == before


def test_rules_have_the_descriptions_that_github_requires(folder):
    for rule in sarif_run(folder)["tool"]["driver"]["rules"]:
        short, full = rule["shortDescription"]["text"], rule["fullDescription"]["text"]
        assert short and full.startswith(short) and len(full) <= 1024
        assert full.endswith((".", '"', ":")) and "```" not in full


def test_a_message_links_each_related_location(folder):
    (result,) = sarif_run(folder.write({"[a].py": CONFLICT}))["results"]
    links = re.findall(r"(?m)^\[\\\[a\\\]\.py:(\d+)\]\((\d+)\): ", result["message"]["text"])
    related = [(at["physicalLocation"]["region"]["startLine"], at["id"]) for at in result["relatedLocations"]]
    assert [(int(line), int(number)) for line, number in links] == related != []


@pytest.mark.parametrize(
    "saved",
    [
        notebook({"cell_type": "markdown", "source": ['"source": ["', CALL]}, "x = 1", CONFLICT),
        notebook(CONFLICT.replace(CALL, f'x = "\\\\n😀é\t"; {CALL}')),
        json.dumps(json.loads(notebook(CONFLICT.replace(CALL, f'x = "😀"; {CALL}'))), ensure_ascii=False),
        notebook({"cell_type": "code", "source": CONFLICT.replace("\n", "\r\n")}),
        notebook(CONFLICT).replace("\n", "\r\n"),
        notebook(CONFLICT.split(CALL)[0], CALL, CONFLICT.split(CALL)[1]),
    ],
    ids=["after other cells", "escapes", "one line", "one string", "CRLF", "a whole cell"],
)
def test_a_notebooks_region_holds_the_code_in_its_json(folder, saved):
    (result,) = sarif_run(folder.write({"a.ipynb": saved.encode()}))["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    line = region["startLine"]
    assert region["endLine"] == line
    assert saved.split("\n")[line - 1][region["startColumn"] - 1 : region["endColumn"] - 1] == CALL
    assert result["message"]["text"].startswith("cell ")
    assert report(folder, "gitlab").json[0]["location"]["lines"] == {"begin": line, "end": line}
    assert f",line={line},endLine={line},col={region['startColumn']}," in report(folder, "github").out


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1, {"cell_type": "code", "source": [2]}]}'])
def test_a_damaged_notebook_is_reported_at_its_first_line(folder, text):
    issues = report(folder.write({"a.ipynb": text}), "gitlab").json
    assert {issue["location"]["lines"]["begin"] for issue in issues} == {1}


def test_the_line_hash_is_githubs(folder):
    def line_hash(text):
        (result,) = sarif_run(folder.write({"a.py": text.encode()}))["results"]
        return result["partialFingerprints"]["primaryLocationLineHash"]

    assert LineHashes(b"").of(1) == "c129715d7a2bc9a3:1"  # As the upload action's own tests have it.
    expected = LineHashes(CONFLICT.encode()).of(7)
    assert line_hash(CONFLICT) == line_hash("\n\n" + CONFLICT.replace("\n", "\r\n")) == expected
    assert line_hash(CONFLICT.replace("lr=0.1", "lr=0.2")) != expected
    repeated = LineHashes(b"pass\n" * 50)
    assert [repeated.of(line).split(":")[1] for line in (1, 2, 50)] == ["1", "2", "1"]


@pytest.mark.parametrize(
    "command",
    [
        ["check", "--verbose"],
        ["check", "--verbose", "--output-format", "concise"],
        ["check", "x\n::error::absent.py"],
        ["place", "::error::a.py"],
        ["place", "::error::a.py", "--why", "a"],
    ],
)
def test_no_line_is_a_command_to_the_jobs_runner(folder, command):
    program = on_device('"/gpu:0"').replace('name="a")', 'name="a")  # ##[error]x ##vso[task.complete]')
    folder.write({"::error::a.py": program, " ::error::b.py": CONFLICT, "##[error]c.py": CONFLICT})
    outcome = folder.run(*command)
    assert ":error::" in outcome.out + outcome.err
    assert not re.search(r"(?m)^\s*::\w|##(vso)?\[", outcome.out + outcome.err)

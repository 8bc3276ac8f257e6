import pytest

from cli.harness import CONFLICT, IMPORTER, on_device

SECOND_GPU = on_device('"/gpu:1"')


def rules(folder, *arguments):
    return [(path, rule) for path, _, rule in folder.found(*arguments)]


@pytest.mark.parametrize(
    "files",
    [
        {"placelint.toml": 'devices = "gpu=1"'},
        {"pyproject.toml": '[tool.placelint]\ndevices = "gpu=1"'},
        {"pyproject.toml": '[tool]\nplacelint = { devices = "gpu=1" }'},
        {"pyproject.toml": '[tool.placelint]\r\ndevices = "gpu=1"\r\n'.encode("utf-16")},
        {
            "placelint.toml": '# café\r\ndevices = "gpu=1"'.encode("utf-8-sig"),
            "sub/pyproject.toml": "broken [",
        },
        {"placelint.toml": '# café\ndevices = "gpu=1"'.encode("cp1252")},
    ],
)
def test_the_nearest_configuration_applies(folder, monkeypatch, files):
    folder.write({"sub/a.py": SECOND_GPU, **files})
    monkeypatch.chdir("sub")
    assert rules(folder) == [("a.py", "missing-device")]
    assert rules(folder, "--devices", "gpu=2") == rules(folder, "--isolated") == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('device = "gpu=1"', "unknown key `device`; did you mean `devices`?"),
        ('extend_select = ["ALL"]', "did you mean `extend-select`?"),
        ('ignore = ["no-kernal"]', "`ignore`: unknown rule `no-kernal`; did you mean `no-kernel`?"),
        ('severity = { no-kernel = "warn" }', "did you mean `warning`?"),
        ('profiles.ci = "gpus=1"', "`profiles`: `ci`: `devices`: bad hardware"),
        ('[[overrides]]\ndevices = "gpu=1"', "needs `include`"),
        ("devices = 2", "expected a string"),
        ('src = ["absent"]', "no folder `absent`"),
        ("devices = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_exits_with_2(folder, text, said):
    outcome = folder.write({"placelint.toml": text}).run("check")
    assert outcome.status == 2
    assert "placelint.toml: " in outcome.err
    assert said in outcome.err


def test_each_finding_names_the_profiles_that_it_fails_on(folder):
    folder.write({"a.py": SECOND_GPU, "b.py": CONFLICT})
    folder.write({"placelint.toml": '[profiles]\nci = "gpu=1"\nrig = { devices = "gpu=8" }'})
    assert [finding["profiles"] for finding in folder.report()["findings"]] == [["ci"], ["ci", "rig"]]
    assert "(on ci, rig)" in folder.run("check").out
    assert (
        rules(folder, "--profile", "rig")
        == rules(folder, "--devices", "gpu=2")
        == [("b.py", "resource-edge-conflict")]
    )


def test_overrides_by_path(folder):
    folder.write(dict.fromkeys(["a.py", "big/a.py", "lax/a.py", "old/a.py", "gone/a.py"], SECOND_GPU))
    settings = """
        devices = "gpu=1"
        extend-exclude = ["gone"]
        per-file-ignores = { "old/*.py" = ["ALL"] }
        [[overrides]]
        include = ["big"]
        devices = "gpu=2"
        [[overrides]]
        include = ["lax/**"]
        severity.missing-device = "warning"
    """
    findings = folder.write({"placelint.toml": settings}).report()["findings"]
    assert [(each["path"], each["severity"]) for each in findings] == [
        ("a.py", "error"),
        ("lax/a.py", "warning"),
    ]
    assert [path for path, _ in rules(folder, "--select", "missing-device")] == ["a.py", "lax/a.py"]


def test_selection(folder):
    folder.write({"a.py": CONFLICT, "placelint.toml": 'ignore = ["resource-edge-conflict"]'})
    assert not folder.found()
    assert folder.found("--select", "no-kernel,resource-edge-conflict")
    assert folder.found("--extend-select", "resource-edge-conflict")
    assert not folder.found("--select", "ALL", "--ignore", "resource-edge-conflict")


def test_naming_the_configuration_checks_everything(folder):
    folder.write({"deep/a.py": SECOND_GPU, "placelint.toml": 'devices = "gpu=1"'})
    assert rules(folder, "placelint.toml") == [("deep/a.py", "missing-device")]


def test_source_roots_may_be_patterns(folder):
    folder.write({"train.py": IMPORTER, "libs/one/layout.py": 'DEVICE = "/gpu:0"', "placelint.toml": ""})
    assert not folder.found()
    assert folder.write({"placelint.toml": 'src = ["libs/*"]'}).found() == [
        ("train.py", 7, "resource-edge-conflict")
    ]


def test_a_setting_in_the_old_windows_code_page_keeps_its_value(folder):
    files = {"café/broken.py": "import tensorflow as tf\nwith tf.device('/gpu0'): tf.constant(1)\n"}
    assert folder.write(files).run("check").status == 1
    assert folder.write({"placelint.toml": 'exclude = ["café"]'.encode("cp1252")}).run("check").status == 0

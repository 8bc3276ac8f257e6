import pytest

from placelint.api import Options, UsageError
from placelint.server.settings import EditorSettings

DEFAULTS = EditorSettings(Options(devices="cpu=1"))


@pytest.mark.parametrize("sent", [None, {}, [], {"placelint": []}, {"settings": None}, {"devices": None}])
def test_nothing_changes_nothing(sent):
    assert DEFAULTS.updated(sent) == DEFAULTS


def test_either_spelling_of_a_key_works():
    settings = DEFAULTS.updated({"settings": {"extend_select": ["a"], "args": "-x", "debounce": 250}})
    assert settings == EditorSettings(Options(devices="cpu=1", extend_select=["a"], args="-x"), 0.25)


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ("cpu=1", "must be a table"),
        ({"devices": 2}, "`devices` must be a string"),
        ({"ignore": [1]}, "`ignore` must be a list of strings"),
        ({"debounce": -1}, "milliseconds"),
        ({"debounce": "1"}, "milliseconds"),
        ({"cache-dir": "."}, "unknown setting `cache-dir`"),
    ],
)
def test_a_bad_setting_is_named(sent, message):
    with pytest.raises(UsageError, match=message):
        DEFAULTS.updated(sent)

"""Each version of TensorFlow 2 gets its own verdict."""

import pytest

from models.version_programs import DEVICES, DIFFERENCES, VERSIONS
from support import errors


@pytest.mark.parametrize("name", DIFFERENCES)
def test_a_program_fails_on_just_these_versions(name):
    program = DIFFERENCES[name]
    assert {version: errors(program.text, DEVICES, version) for version in VERSIONS} == {
        version: [program.rules[version]] if version in program.rules else [] for version in VERSIONS
    }

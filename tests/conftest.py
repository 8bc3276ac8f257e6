"""Chooses the live tests' versions, and makes a fault in a model fail whichever test ran into it."""

import pytest

from placelint.interpreter.state.exceptions import Raising

USUAL_VERSIONS = ("1.15", "2.15", "2.22")  # Each version takes minutes to install.


def pytest_addoption(parser):
    parser.addoption("--all-versions", action="store_true", help="run live tests on all six TensorFlows")


def pytest_collection_modifyitems(config, items):
    def is_left_out(item):
        version = item.callspec.params.get("version") if hasattr(item, "callspec") else None
        return item.get_closest_marker("live") and version not in (None, *USUAL_VERSIONS)

    if not config.getoption("--all-versions"):
        config.hook.pytest_deselected(items=[item for item in items if is_left_out(item)])
        items[:] = [item for item in items if not is_left_out(item)]


@pytest.fixture(scope="session")
def recorded_faults():
    faults, note_fault = [], Raising.note_fault

    def record(machine, fault):
        faults.append(f"{machine.site()}: {fault}")
        note_fault(machine, fault)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Raising, "note_fault", record)
        yield faults


@pytest.fixture(autouse=True)
def model_faults(recorded_faults):
    """The faults so far. A test that breaks a model on purpose clears the list."""
    yield recorded_faults
    faults = list(dict.fromkeys(recorded_faults))
    recorded_faults.clear()
    assert not faults, "a model raised by accident; fix it, or have it raise Declined"

"""Makes a fault in a model fail whichever test ran into it."""

import pytest

from placelint.interpreter.state.exceptions import Raising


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

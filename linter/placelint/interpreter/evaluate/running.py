"""Starting and ending a run."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from placelint.interpreter.evaluate.builtins import builtins_for_a_run
from placelint.interpreter.evaluate.modules import Importer, Loader
from placelint.interpreter.evaluate.statements import execute
from placelint.interpreter.objects.methods import call_method
from placelint.interpreter.objects.patches import remove_patches
from placelint.interpreter.state.files import FileReader, ProjectFiles
from placelint.interpreter.state.machine import Gap, Library, Machine, was_thrown
from placelint.interpreter.state.plan import Plan
from placelint.interpreter.values import Exit, OutOfBudget, ProcessEnd, active

_RECURSION_LIMIT = 8_000


class ReachableFiles(Loader, FileReader, Protocol):
    """The modules and the other files that a run can reach."""


def new_machine(
    library: Library, loader: ReachableFiles, plan: Plan, budget: int, *, lazy_imports: bool
) -> Machine:
    machine = Machine(library, plan, budget)
    machine.importer = Importer(machine, loader, lazy=lazy_imports)
    machine.files = ProjectFiles(loader)
    machine.execute = execute
    machine.call_method = call_method
    machine.builtins = builtins_for_a_run()
    return machine


@contextmanager
def running(machine: Machine) -> Iterator[None]:
    """Runs the body as the program. How that ended is left in `machine.aborted_by` and `limits_hit`."""
    active.machine = machine
    # A collection would close paused generators at an arbitrary moment, and results must be repeatable.
    was_collecting, recursion_limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(recursion_limit, _RECURSION_LIMIT))
    try:
        yield
    except ProcessEnd:
        pass
    except OutOfBudget:
        if machine.exhausted_in:
            machine.lose_package(machine.exhausted_in, "the analysis ran out of steps", machine.last_site)
        else:
            machine.limits_hit.append(Gap(machine.last_site, "the analysis ran out of steps here"))
    except (RecursionError, MemoryError):
        machine.limits_hit.append(Gap(machine.site(), "the code or a value is nested too deeply"))
    except Exception as error:
        if not was_thrown(error):
            raise
        if not isinstance(error, Exit) or (isinstance(error.code, int | str) and error.code):
            machine.aborted_by = error
    finally:
        machine.running = False
        for generator in list(machine.generators):
            generator.abandon()
        remove_patches(machine)
        sys.setrecursionlimit(recursion_limit)
        if was_collecting:
            gc.enable()

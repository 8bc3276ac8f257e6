"""Running a program: a script, or a notebook one cell after another."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from placelint.interpreter.evaluate.dynamic_code import run_module
from placelint.interpreter.evaluate.modules import Found, SourceModule
from placelint.interpreter.state.machine import current, was_thrown
from placelint.interpreter.state.snapshot import Snapshot
from placelint.interpreter.values import Exit, Unknown
from placelint.source import Site
from placelint.syntax.notebook_unit import CellCode, NotebookUnit
from placelint.syntax.tree import Block, If
from placelint.syntax.unit import Unit, Unparsable
from placelint.syntax.walk import names_bound_by, walk_scope

_MAIN_GUARD = re.compile(r"if\b.*(?:__name__ *==|== *__name__)")


class HeldCode(NamedTuple):
    """Python that a cell holds and does not run itself, such as the file that `%%writefile` writes."""

    notebook: NotebookUnit
    body: Block
    site: Site  # Of the magic.
    text: str

    def followed_by(self, more: HeldCode) -> HeldCode:
        return self._replace(body=self.body + more.body, text=self.text + more.text)

    def module(self, name: str, *, is_package: bool = False) -> SourceModule:
        return SourceModule(current(), name, Found(self.notebook.part(self.body), is_package))


def held_code() -> HeldCode | None:
    """That of the cell whose magic is running."""
    site = current().site()
    unit = current().frame.module.unit
    for cell, _, held in unit.cells if isinstance(unit, NotebookUnit) else ():
        if cell and cell.header == site.line and held is not None and isinstance(unit, NotebookUnit):
            text = "\n".join(unit.source.written[cell.header : cell.end - 1])
            return HeldCode(unit, held, site, text)
    return None


def take_snapshot(at: Site) -> Snapshot:
    machine = current()
    modules = machine.importer.modules.values()
    return Snapshot(machine, at, (each.variables for each in modules if isinstance(each, SourceModule)))


def _run_script(module: SourceModule) -> None:
    """A run that follows a child process notes what the script holds before its `__main__` block."""
    machine, source = module.machine, module.source
    body: Block = ()
    with suppress(Unparsable):
        body = module.unit.body if machine.plan.process and not module.is_lazy else ()
    guard = next(
        (index for index, each in enumerate(body) if _MAIN_GUARD.match(source.text, each.start)), None
    )
    if guard is None:
        module.run()
        return
    module.run_part(body[:guard])
    block = body[guard]
    if type(block) is If and len(block.arms) == 1 and not block.otherwise:  # Or the child runs another arm.
        machine.before_main = take_snapshot(Site(source, block.start, block.start))
    module.run_part(body[guard:])


def run_program(module: SourceModule, *, past_failures: bool = False) -> None:
    """A notebook stops at a cell that raises, as with "Run All", unless it is to go on `past_failures`."""
    unit, machine = module.unit, module.machine
    try:
        cells = unit.cells if isinstance(unit, NotebookUnit) else None
    except Unparsable:
        cells = None
    if cells is None:
        _run_script(module)
        return
    for index, code in enumerate(cells):
        may_raise = code.cell is not None and code.cell.may_raise
        try:
            module.run_part(code.body, expecting=(BaseException,) if may_raise else ())
        except Exception as error:
            if not was_thrown(error):
                raise
            if may_raise:
                continue
            if not any(later.body for later in cells[index + 1 :]):
                raise
            if not past_failures:
                machine.has_unrun_cells = True
                raise
            _go_past(error, code, module)


def _go_past(error: Exception, code: CellCode, module: SourceModule) -> None:
    machine, site = module.machine, module.machine.last_site
    if not isinstance(error, Exit):
        machine.lose_sight(
            f"Cell {code.cell and code.cell.number} raises {type(error).__name__} here, "
            "so the rest of it was not checked.",
            "Give the hardware that it needs with `--devices`, or tag the cell `raises-exception`.",
            site,
        )
    is_here = site.source is module.source and code.body[0].start <= site.start < code.body[-1].end
    unrun = tuple(each for each in code.body if not is_here or each.end > site.start)
    for name in names_bound_by(walk_scope(unrun)) if is_here else ():
        module.variables[name] = Unknown("a variable of a cell that stopped early")


def run_in_namespace(unit: Unit) -> None:
    """Runs another file or notebook with the variables of the one that is running."""
    host = current().frame.module
    module = SourceModule(current(), host.name, Found(unit, False), host.package)
    module.variables, module.star_imports = host.variables, host.star_imports
    run_module(module)


def empty_package(name: str) -> SourceModule:
    return SourceModule(current(), name, Found(None, True))

"""What a notebook's first run leaves: the cells after one that raises, and the scripts that it starts."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from functools import partial

from placelint.analysis.exploring import Explorer
from placelint.analysis.runs import Entry, Run
from placelint.interpreter.evaluate.cells import run_program
from placelint.interpreter.evaluate.modules import SourceModule
from placelint.libraries.ipython.state import NotebookState, Script
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import Assumptions

_MOST_SCRIPTS = 8
_USES_TENSORFLOW = re.compile(r"tensorflow|keras")


def explore_the_rest(explorer: Explorer, program: Entry, assumptions: Assumptions, first: Run) -> Run:
    """Returns the run that stands for the notebook: its own, or that of a script that does more."""
    last, doubt, sure_scripts = first, "", len(first.runtime.state(NotebookState).scripts)
    if first.machine.has_unrun_cells:
        doubt = f"This happens only if the notebook is run on after it stops at {first.machine.last_site}."
        entry = replace(program, start=partial(run_program, past_failures=True))
        last = explorer.explore(entry, assumptions, doubt)
    state, runs = last.runtime.state(NotebookState), [last]
    for number, script in enumerate(state.scripts[:_MOST_SCRIPTS]):
        entry = replace(program, start=partial(_run_script, script))
        runs.append(explorer.explore(entry, assumptions, script.doubt or doubt * (number >= sure_scripts)))
    for script in state.scripts[_MOST_SCRIPTS:]:
        reason = (
            f"The notebook starts more than {_MOST_SCRIPTS} scripts, and the later ones were not checked."
        )
        last.machine.lose_sight(reason, "Save this one as a file, and check that.", script.code.site)
    were_run = {site for run in runs for site in run.runtime.state(NotebookState).sites_run()}
    for path, code in state.files.items():
        if code is not None and code.site not in were_run and _USES_TENSORFLOW.search(code.text):
            name = posixpath.basename(path).replace(HOLE, "...")
            reason = f"`{name}` is written here and was not seen to run, so it was not checked."
            last.machine.lose_sight(reason, "Check the file itself, once it is written.", code.site)
    explorer.coverage.add(last)
    for run in runs:
        explorer.coverage.note_entry(run)
    return max(runs, key=lambda run: run.machine.work)


def _run_script(script: Script, module: SourceModule) -> None:
    module.unit = script.code.notebook.part(script.code.body)
    module.run_part(())  # Models need a line to be at.
    script.prepare()
    module.run()

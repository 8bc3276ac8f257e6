"""Contracts for import-linter about the imports that really run, those inside functions included.

Its own option for leaving out `if TYPE_CHECKING` would loosen every other contract too.
"""

from __future__ import annotations

from functools import cache
from graphlib import CycleError, TopologicalSorter

import grimp
from importlinter import Contract, ContractCheck, output
from importlinter.contracts.layers import LayersContract


@cache
def _imports_that_run(*packages: str) -> grimp.ImportGraph:
    return grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)


class RunTimeLayers(LayersContract):
    """Layers, of which a lower one may name a higher one's types."""

    def check(self, graph: grimp.ImportGraph, verbose: bool) -> ContractCheck:
        return super().check(_imports_that_run(*self.session_options["root_packages"]), verbose)


class NoRunTimeCycles(Contract):
    """No module imports itself, however indirectly."""

    def check(self, graph: grimp.ImportGraph, verbose: bool) -> ContractCheck:
        graph = _imports_that_run(*self.session_options["root_packages"])
        importers = {module: graph.find_modules_that_directly_import(module) for module in graph.modules}
        try:
            TopologicalSorter(importers).prepare()
        except CycleError as cycle:
            return ContractCheck(kept=False, metadata={"cycle": cycle.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error(" -> ".join(check.metadata["cycle"]))

"""The answers about each graph, worked out only when they are asked for."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from placelint.output.place.fallbacks import Fallback, fallbacks
from placelint.output.place.filters import Filters
from placelint.output.place.graphs import NamedGraph, Overview, Step
from placelint.output.place.lines import FunctionOps, by_function
from placelint.output.place.transfers import Transfer, transfers
from placelint.output.place.variables import Variable, variables
from placelint.trace import Reduction


class Traffic(NamedTuple):
    step: Step
    tensors: list[Transfer]
    control_edges: list[Transfer]
    unknown_ops: int  # Those of the step that have no known device, so that their edges are left out.


class GraphAnswers:
    """About those of a graph's ops that pass the filters."""

    def __init__(self, overview: Overview, graph: NamedGraph, filters: Filters) -> None:
        self.graph = graph
        self._overview, self._filters = overview, filters
        self.ops = [op for op in graph.ops if filters.takes(overview, op)]

    @cached_property
    def functions(self) -> list[FunctionOps]:
        return by_function(self._overview, self.graph, self.ops)

    @cached_property
    def fallbacks(self) -> list[Fallback]:
        return fallbacks(self._overview.survey, self.ops)

    @cached_property
    def traffic(self) -> list[Traffic]:
        """For each step, with the whole graph last. A transfer counts if either end passes the filters."""
        chosen = set(self.ops)
        found = []
        for step in self.graph.steps:
            every = transfers(self._overview.survey, self.graph, step)
            kept = [each for each in every if each.source in chosen or not chosen.isdisjoint(each.users)]
            tensors = [each for each in kept if not each.is_control]
            unknown = sum(self._overview.survey.device(op) is None for op in step.ops)
            found.append(Traffic(step, tensors, [each for each in kept if each.is_control], unknown))
        return found

    @property
    def reductions(self) -> list[Reduction]:
        return [each for each in self.graph.reductions if self._filters.takes_reduction(self._overview, each)]


class Answers:
    def __init__(self, overview: Overview, filters: Filters) -> None:
        self.overview, self.filters = overview, filters
        every = (GraphAnswers(overview, graph, filters) for graph in filters.graphs(overview))
        self.graphs = [each for each in every if each.ops or each.reductions or not filters.narrows_ops]

    @property
    def variables(self) -> list[Variable]:
        return variables(self.overview.survey, (op for graph in self.graphs for op in graph.ops))

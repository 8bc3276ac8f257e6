"""`placelint dump`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from placelint.cli.arguments import add_analysis_options, placed_for
from placelint.cli.streams import FOUND_ERRORS, complain, write
from placelint.output.dump import partitions_of, write_dump
from placelint.output.survey import KINDS, Survey
from placelint.output.terminal import counted, printable
from placelint.project.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a program or a notebook")
    add("--dump-root", metavar="DIR", required=True, help="the folder to write in")
    add("--graph", metavar="N", type=int, help="which graph, as `place` numbers them; by default the largest")
    add("-v", "--verbose", action="store_true", help="show the traceback of an internal error")
    add_analysis_options(parser)


def run(arguments: Namespace) -> int:
    placed = placed_for(arguments)
    for path, line, reason in placed.incomplete:
        complain(f"{placed.sources.place(path, line)}: {reason}", "warning")
    graphs = Survey(placed).graphs
    if not graphs:
        raise UsageError(f"{arguments.file}: run as a program, the file makes no ops")
    number = arguments.graph
    if number is None:
        number = graphs.index(max(graphs, key=lambda graph: len(graph.ops))) + 1
    elif not 1 <= number <= len(graphs):
        raise UsageError(f"--graph {number}: {arguments.file} has {counted(len(graphs), 'graph')}")
    graph = graphs[number - 1]
    if graph.conflicts or placed.trace.rejections:
        complain(
            f"{arguments.file}: the graph cannot be placed, so there is no dump; `placelint check` says why"
        )
        return FOUND_ERRORS
    unknown = sum(op.device is None for op in graph.ops)
    if unknown and placed.trace.hardware is None:
        raise UsageError(f"{arguments.file}: the placement depends on the hardware; give --devices")
    if unknown == len(graph.ops):
        raise UsageError(f"{arguments.file}: no op's device is known; `placelint place --why NAME` says why")
    if unknown:
        complain(f"left out {counted(unknown, 'op')} whose device is not known", "warning")
    partitions = partitions_of(graph)
    lines = [f"Graph {number} of {len(graphs)} ({KINDS[graph.kind]}):"]
    for device, path in write_dump(partitions, arguments.dump_root).items():
        kinds = [node.op for node in partitions[device]]
        sizes = f"{counted(len(kinds), 'node')}, {kinds.count('_Send')} _Send, {kinds.count('_Recv')} _Recv"
        lines.append(f"  {printable(path)}  {sizes}")
    write("\n".join(lines) + "\n")
    return 0

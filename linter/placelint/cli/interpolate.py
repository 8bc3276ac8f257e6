"""`placelint interpolate`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from placelint.cli.arguments import add_analysis_options, placed_for
from placelint.cli.streams import complain, read_input, write
from placelint.output.logs import rewrite_log
from placelint.project.errors import UsageError
from placelint.project.files.disk import decode_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the program that raised the error")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="show the traceback of an internal error"
    )
    add_analysis_options(parser)


def run(arguments: Namespace) -> int:
    if arguments.file == "-" or (sys.stdin is not None and sys.stdin.isatty()):
        raise UsageError("the error comes on standard input: `placelint interpolate FILE < error.log`")
    placed = placed_for(arguments)
    text, warnings = rewrite_log(decode_text(read_input()), placed)
    write(text)
    for warning in warnings:
        complain(warning, "warning")
    for path, line, reason in placed.incomplete:
        complain(f"{placed.sources.place(path, line)}: {reason}", "warning")
    return 0

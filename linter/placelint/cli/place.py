"""`placelint place`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from placelint.cli.arguments import add_analysis_options, add_output_options, placed_for, style_for
from placelint.cli.streams import write
from placelint.output.formats import PLACE_FORMATS, render


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a program or a notebook")
    add_analysis_options(parser)
    add_output_options(parser, PLACE_FORMATS)


def run(arguments: Namespace) -> int:
    placed = placed_for(arguments)
    write(render(PLACE_FORMATS[arguments.output_format], placed, style_for(arguments)), arguments.output_file)
    return 0

"""`placelint place`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from placelint.cli.arguments import add_analysis_options, add_output_options, placed_for, style_for
from placelint.cli.streams import write
from placelint.output.formats import PLACE_FORMATS, render
from placelint.output.terminal import as_text
from placelint.project.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a program or a notebook")
    parser.add_argument("--why", metavar="NAME", help="trace how this op or variable got its device")
    add_analysis_options(parser)
    add_output_options(parser, PLACE_FORMATS)


def run(arguments: Namespace) -> int:
    if arguments.why is not None and arguments.output_format == "html":
        raise UsageError("--why prints text or JSON; the page explains any op that you select")
    placed, style = placed_for(arguments), style_for(arguments)
    if arguments.why is None:
        text = render(PLACE_FORMATS[arguments.output_format], placed, style)
    else:
        from placelint.output import why

        if arguments.output_format == "json":
            text = why.render_json(placed, arguments.why)
        else:
            text = as_text(why.render(placed, arguments.why, style).splitlines())
    write(text, arguments.output_file)
    return 0

"""`placelint place`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from placelint.cli.arguments import (
    add_analysis_options,
    add_output_options,
    inputs,
    names,
    placed_for,
    style_for,
    workspace_for,
)
from placelint.cli.streams import write
from placelint.output.terminal import as_text
from placelint.project.errors import UsageError, unknown_name

_FORMATS = ("text", "json", "html")
_TOPICS = ("summary", "ops", "variables", "fallbacks", "transfers")
_QUESTIONS = {"topics": "--show", "on": "--device", "ops": "--op", "made_in": "--file", "graphs": "--graph"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a program or a notebook")
    add = parser.add_argument_group("what to show").add_argument
    add("--why", metavar="NAME", help="trace how this op or variable got its device")
    add("--show", dest="topics", metavar="TOPICS", action="extend", type=names, help=", ".join(_TOPICS))
    for flag, dest, metavar, text in (
        ("--graph", "graphs", "GRAPH", "only the graphs with this number or name"),
        ("--device", "on", "DEVICE", "only the ops on 'cpu', 'gpu:1', '/job:ps' or the like, or 'unknown'"),
        ("--op", "ops", "PATTERN", "only the ops of this type, name or name scope; * and ? match"),
        ("--file", "made_in", "PATH", "only the ops made in this file or folder; * and ? match"),
    ):
        add(flag, dest=dest, metavar=metavar, action="append", help=text)
    add_analysis_options(parser)
    add_output_options(parser, _FORMATS)


def run(arguments: Namespace) -> int:
    asked = [flag for dest, flag in _QUESTIONS.items() if getattr(arguments, dest)]
    if arguments.output_format == "html":
        if arguments.why is not None:
            raise UsageError("--why prints text or JSON; the page explains any op that you select")
        if asked:
            raise UsageError(f"{asked[0]} prints text or JSON; the page holds everything, and has a search")
        text = _page(arguments)
    elif arguments.why is not None:
        if asked:
            raise UsageError(f"--why and {asked[0]} cannot be used together")
        text = _why(arguments)
    elif arguments.output_format == "json" and not asked:
        from placelint.output.json import render_placed

        text = render_placed(placed_for(arguments), style_for(arguments))
    else:
        text = _answers(arguments)
    write(text, arguments.output_file)
    return 0


def _page(arguments: Namespace) -> str:
    from placelint.output import html

    (path,), buffers = inputs([arguments.file], arguments.stdin_filename)
    workspace = workspace_for(arguments)
    placed = workspace.place(path, buffers=buffers)
    return html.render(placed, workspace.check(path, buffers=buffers, with_fixes=True))


def _why(arguments: Namespace) -> str:
    from placelint.output import why

    placed = placed_for(arguments)
    if arguments.output_format == "json":
        return why.render_json(placed, arguments.why)
    return as_text(why.render(placed, arguments.why, style_for(arguments)).splitlines())


def _answers(arguments: Namespace) -> str:
    from placelint.output.place import json, text
    from placelint.output.place.answers import Answers
    from placelint.output.place.filters import Filters
    from placelint.output.place.graphs import Overview

    topics = arguments.topics or []
    for topic in set(topics) - set(_TOPICS):
        raise unknown_name("topic", topic, _TOPICS)
    filters = Filters(
        arguments.on or (), arguments.ops or (), arguments.made_in or (), arguments.graphs or ()
    )
    answers = Answers(Overview(placed_for(arguments)), filters)
    if arguments.output_format == "json":
        return json.render(answers, topics)
    return text.render(answers, topics, style_for(arguments))

"""`placelint rule`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from placelint.api import Options, Workspace
from placelint.cli.streams import write
from placelint.output import pages
from placelint.project.errors import unknown_name


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="without it, the rules are listed")
    parser.add_argument("--all", action="store_true", help="print every rule's page")
    parser.add_argument("--output-format", choices=("text", "json"), default="text")


def run(arguments: Namespace) -> int:
    rules = Workspace(Options(cache=False)).rules
    if arguments.name is not None and arguments.name not in rules:
        raise unknown_name("rule", arguments.name, rules)
    chosen = [rules[arguments.name]] if arguments.name else list(rules.values())
    if arguments.output_format == "json":
        write(pages.as_json(chosen))
    elif arguments.name or arguments.all:
        write("\n".join(map(pages.page, chosen)))
    else:
        write(pages.listing(chosen))
    return 0

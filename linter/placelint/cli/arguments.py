"""The options that several subcommands share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from placelint.cli.streams import read_input
from placelint.output.terminal import Style, wants_color
from placelint.project.errors import UsageError, unknown_name

if TYPE_CHECKING:
    from placelint.api import Placed, Workspace


def add_analysis_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what to assume").add_argument
    add("--devices", metavar="SPEC", help="the hardware: 'cpu=1,gpu=2', or 'ps=2:cpu=1;worker=3:cpu=1,gpu=2'")
    add(
        "--profile",
        dest="profiles",
        metavar="NAME",
        action="extend",
        type=names,
        help="use only this configured hardware",
    )
    add("--tensorflow", metavar="VERSION", help="1.15 or any 2.x; by default, inferred from the project")
    add(
        "--python",
        metavar="ENV",
        help="follow the packages installed in this environment (a folder or its Python); by default, .venv",
    )
    add("--args", metavar="FLAGS", help="the program's own command line")
    add(
        "--entry",
        dest="entries",
        metavar="CALL",
        action="append",
        help="also analyse 'module:function(literals)'",
    )
    add = parser.add_argument_group("configuration and cache").add_argument
    add("--config", metavar="FILE", help="use this configuration file")
    add("--isolated", action="store_true", help="use no configuration file")
    add("-n", "--no-cache", dest="cache", action="store_false", help="neither read nor write the cache")
    add(
        "--cache-dir", metavar="FOLDER", help="by default $PLACELINT_CACHE_DIR, or in the user's cache folder"
    )


def add_output_options(parser: ArgumentParser, formats: Collection[str]) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--output-format", metavar="FORMAT", type=_one_of("format", formats), help=", ".join(formats))
    add("-o", "--output-file", metavar="FILE", help="write there, not to standard output")
    add(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="auto honours NO_COLOR and FORCE_COLOR",
    )
    add("-v", "--verbose", action="store_true", help="list what was skipped, and why")
    add("-q", "--quiet", action="store_true", help="print no summary")
    parser.add_argument("--stdin-filename", metavar="PATH", help="read standard input as this file")
    from_environment = os.environ.get("PLACELINT_OUTPUT_FORMAT", "")
    parser.set_defaults(output_format=from_environment if from_environment in formats else "text")


def names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _one_of(kind: str, choices: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in choices:
            raise ArgumentTypeError(str(unknown_name(kind, text, choices)))
        return text

    return read


def workspace_for(arguments: Namespace) -> Workspace:
    """An argument whose `dest` is a field of Options sets that field."""
    from placelint.api import Options, Workspace  # Late, so that `check` can start its parser first.

    given = {
        name: value
        for name, value in vars(arguments).items()
        if name in Options._fields and value is not None
    }
    if given.get("config") and given.get("isolated"):
        raise UsageError("--config and --isolated cannot be used together")
    return Workspace(Options(**given))


def style_for(arguments: Namespace) -> Style:
    is_to_file = arguments.output_file is not None and arguments.color == "auto"
    return Style(
        not is_to_file and wants_color(sys.stdout, arguments.color), arguments.verbose, arguments.quiet
    )


def inputs(paths: list[str], stdin_filename: str | None) -> tuple[list[str], dict[str, bytes]]:
    """The paths to use, and the buffer that standard input supplies."""
    if stdin_filename is None and "-" not in paths:
        return paths, {}
    name = stdin_filename or "-"
    if set(paths) - {"-", name}:
        raise UsageError("standard input cannot be checked together with other paths")
    if os.path.isdir(name):
        raise UsageError(f"--stdin-filename: {name} is a folder")
    return [name], {name: read_input()}


def placed_for(arguments: Namespace) -> Placed:
    """The placement of the `file` argument."""
    paths, buffers = inputs([arguments.file], getattr(arguments, "stdin_filename", None))
    return workspace_for(arguments).place(paths[0], buffers=buffers)

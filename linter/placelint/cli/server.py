"""`placelint server`."""

from __future__ import annotations

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace

from placelint.cli.arguments import add_analysis_options, workspace_for
from placelint.project.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # VS Code's client may add it.
    add_analysis_options(parser)


def run(arguments: Namespace) -> int:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("an editor starts the server, and talks to it on standard input and output")
    from placelint.server.serving import serve

    # The analysis runs in the editor's workspace, which may not be this folder.
    arguments.config = arguments.config and os.path.abspath(arguments.config)
    arguments.cache_dir = arguments.cache_dir and os.path.abspath(arguments.cache_dir)
    return 0 if serve(workspace_for(arguments).options) else 1

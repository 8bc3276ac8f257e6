"""`placelint clean`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from placelint.cli.streams import write
from placelint.project.files.cache import clear, default_folder


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cache-dir", metavar="FOLDER", help="by default, the one that `check` uses")


def run(arguments: Namespace) -> int:
    folder = arguments.cache_dir or default_folder()
    clear(folder)
    write(f"Emptied the cache in {folder}.\n")
    return 0

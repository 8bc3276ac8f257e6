"""The `placelint` command. Each subcommand is a module here with `add_arguments` and `run`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import Final, NoReturn

from placelint._version import __version__
from placelint.cli.streams import CANNOT_CHECK, complain, prepare_output
from placelint.gc_tuning import as_whole_process
from placelint.project.errors import UsageError, unknown_name

_COMMANDS: Final = {
    "check": "report placement failures",
    "place": "show the device that each op will get",
    "rule": "explain a rule, or list them all",
    "interpolate": "rewrite a TensorFlow error on standard input, with your lines and scopes",
    "dump": "write the placed graph, one folder a device, as TensorFlow's debugger does",
    "server": "run the language server for an editor",
    "clean": "empty the cache",
}
_INTERRUPTED = 130


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message}\n`{self.prog} --help` shows the options.")
        sys.exit(CANNOT_CHECK)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.argv[1:2] != ["server"]:
        with as_whole_process():
            return main(sys.argv[1:])
    prepare_output()
    options = Namespace()
    try:
        options = _parse(list(sys.argv[1:] if argv is None else argv))
        status: int = options.run(options)
    except UsageError as problem:
        complain(str(problem))
        return CANNOT_CHECK
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        from placelint.cli.streams import report_failure
        from placelint.project.results import failure_from

        subject = getattr(options, "file", None) or " ".join(getattr(options, "paths", [])) or os.curdir
        report_failure(failure_from(subject, error), verbose=getattr(options, "verbose", True))
        return CANNOT_CHECK
    return status


def _parse(arguments: list[str]) -> Namespace:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if arguments == ["version"]:
        arguments = ["--version"]
    if arguments and not arguments[0].startswith("-") and arguments[0] not in _COMMANDS:
        if os.path.exists(arguments[0]):
            raise UsageError(f"a command comes first: `placelint check {arguments[0]}`")
        raise unknown_name("command", arguments[0], _COMMANDS)
    parser = _Parser(
        prog="placelint",
        description="Finds TensorFlow device placement failures from Python source.",
        epilog="Exit status: 0 no error, 1 errors found, 2 could not do the job.",
    )
    parser.add_argument("-V", "--version", action="version", version=f"placelint {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            return _parse_command(command, arguments[1:])
    return parser.parse_args(arguments or ["--help"])


def _parse_command(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    # argparse would take the value in `--args --flag=1` for an option of placelint's.
    while "--args" in arguments[:-1]:
        index = arguments.index("--args")
        arguments[index : index + 2] = [f"--args={arguments[index + 1]}"]
    parse = parser.parse_known_args if "--" in arguments else parser.parse_known_intermixed_args
    options, extra = parse(arguments)
    if flags := [word for word in extra if word.startswith("-")]:
        known = (flag for action in parser._actions for flag in action.option_strings)
        raise unknown_name("option", flags[0].partition("=")[0], known)
    if extra:
        parser.error(f"unexpected argument `{extra[0]}`")
    return options

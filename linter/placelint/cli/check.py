"""`placelint check`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from placelint.api import Result, write_baseline
from placelint.cli.arguments import (
    add_analysis_options,
    add_output_options,
    inputs,
    names,
    style_for,
    workspace_for,
)
from placelint.cli.streams import CANNOT_CHECK, FOUND_ERRORS, complain, progress_line, report_failure, write
from placelint.output.formats import CHECK_FORMATS, render
from placelint.output.terminal import counted
from placelint.project.errors import UsageError
from placelint.project.gc_tuning import collecting_rarely


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, notebooks or folders; by default, `.`"
    )
    add_analysis_options(parser)
    add = parser.add_argument_group("rules").add_argument
    add("--select", metavar="RULES", action="extend", type=names, help="run only these, or ALL")
    add("--extend-select", metavar="RULES", action="extend", type=names, help="run these as well")
    add("--ignore", metavar="RULES", action="extend", type=names, help="do not run these")
    add("--baseline", metavar="FILE", help="hide the findings that this file accepts")
    add("--write-baseline", metavar="FILE", help="accept the present findings, and exit with 0")
    add = parser.add_argument_group("files").add_argument
    add(
        "--exclude",
        "--extend-exclude",
        metavar="GLOBS",
        action="extend",
        type=_patterns,
        help="also leave out these",
    )
    add("--force-exclude", action="store_true", help="leave out excluded files even when they are named")
    add("--respect-gitignore", action=BooleanOptionalAction, help="leave out what git ignores; the default")
    add("-j", "--jobs", type=int, default=0, metavar="N", help="processes to use; by default, one a core")
    add = parser.add_argument_group("exit status").add_argument
    add("--error-on-warning", action="store_true", help="exit with 1 for a warning or an incomplete analysis")
    add("--error-on-blind-spot", action="store_true", help="exit with 1 for a blind spot")
    add("-e", "--exit-zero", action="store_true", help="exit with 0 whatever is found")
    add_output_options(parser, CHECK_FORMATS)


def _patterns(text: str) -> list[str]:
    return text.split(",")


@collecting_rarely()
def run(arguments: Namespace) -> int:
    if arguments.jobs < 0:
        raise UsageError("--jobs cannot be negative")
    if arguments.write_baseline is not None:
        arguments.baseline = ""
    workspace = workspace_for(arguments)
    paths, buffers = inputs(arguments.paths, arguments.stdin_filename)
    with progress_line(is_wanted=not arguments.quiet) as progress:
        result = workspace.check(paths, buffers=buffers, progress=progress)
    if not result.files and not arguments.quiet and not arguments.force_exclude:
        complain("no Python files were found under the given paths", "warning")
    if arguments.write_baseline is not None and not result.failures:
        write_baseline(result, arguments.write_baseline)
        write(f"Wrote {counted(len(result.findings), 'finding')} to {arguments.write_baseline}.\n")
        return 0
    write(render(CHECK_FORMATS[arguments.output_format], result, style_for(arguments)), arguments.output_file)
    for failure in result.failures:
        shown = failure._replace(path=result.sources.place(failure.path, 1).path)
        report_failure(shown, verbose=arguments.verbose)
    return _status(result, arguments)


def _status(result: Result, arguments: Namespace) -> int:
    if result.failures:
        return CANNOT_CHECK
    is_strict = arguments.error_on_warning or result.error_on_warning
    fails = result.errors or (is_strict and (result.findings or result.coverage.incomplete))
    is_blind = (arguments.error_on_blind_spot or result.error_on_blind_spot) and result.blind_spots
    return FOUND_ERRORS if (fails or is_blind) and not arguments.exit_zero else 0

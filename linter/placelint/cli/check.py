"""`placelint check`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from placelint.cli.arguments import (
    add_analysis_options,
    add_output_options,
    inputs,
    names,
    style_for,
    workspace_for,
)
from placelint.cli.streams import CANNOT_CHECK, FOUND_ERRORS, complain, progress_line, report_failure, write
from placelint.gc_tuning import collecting_between_runs
from placelint.output.formats import CHECK_FORMATS, render
from placelint.output.terminal import counted
from placelint.project.errors import UsageError

if TYPE_CHECKING:
    from placelint.api import Result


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
    add = parser.add_argument_group("fixes").add_argument
    add("--fix", action=BooleanOptionalAction, help="make the safe fixes that can be proved to work")
    add("--unsafe-fixes", action=BooleanOptionalAction, help="also those that change more than placement")
    add("--diff", action="store_true", help="print the fixes as a diff, and write nothing")
    add("--show-fixes", action="store_true", help="give each finding's proved fixes, and list those made")
    add = parser.add_argument_group("files").add_argument
    add(
        "--exclude",
        "--extend-exclude",
        metavar="GLOBS",
        action="extend",
        type=_patterns,
        help="also leave out these",
    )
    add("--changed", action="store_true", help="take the paths as changed files of any kind, as a hook does")
    add("--force-exclude", action="store_true", help="leave out excluded files even when they are named")
    add("--respect-gitignore", action=BooleanOptionalAction, help="leave out what git ignores; the default")
    add("-j", "--jobs", type=int, default=0, metavar="N", help="processes to use; by default, one a core")
    add = parser.add_argument_group("exit status").add_argument
    add("--error-on-warning", action="store_true", help="exit with 1 for a warning or an incomplete analysis")
    add("--error-on-blind-spot", action="store_true", help="exit with 1 for a blind spot")
    add("--exit-non-zero-on-fix", action="store_true", help="exit with 1 if a file was fixed")
    add("-e", "--exit-zero", action="store_true", help="exit with 0 whatever is found")
    add_output_options(parser, CHECK_FORMATS)


def _patterns(text: str) -> list[str]:
    return text.split(",")


def _start_parser() -> None:
    from placelint.project.files.parser_process import start_early
    from placelint.project.workers import can_fork

    if can_fork():
        start_early()


@collecting_between_runs()
def run(arguments: Namespace) -> int:
    if arguments.jobs < 0:
        raise UsageError("--jobs cannot be negative")
    if arguments.write_baseline is not None:
        if arguments.fix or arguments.diff:
            raise UsageError("--write-baseline cannot be used with --fix or --diff")
        arguments.baseline = ""
    if not arguments.cache and arguments.jobs != 1:
        _start_parser()
    workspace = workspace_for(arguments)
    paths, buffers = inputs(arguments.paths, arguments.stdin_filename)
    fixed = None
    with progress_line(is_wanted=not arguments.quiet) as progress:
        if arguments.fix or arguments.diff:
            unsafe = bool(arguments.unsafe_fixes)
            fixed = workspace.fix(
                paths, buffers=buffers, progress=progress, unsafe=unsafe, only_buffers=bool(buffers)
            )
            result = fixed.result
        else:
            with_fixes = bool(arguments.show_fixes or arguments.unsafe_fixes)
            result = workspace.check(paths, buffers=buffers, progress=progress, with_fixes=with_fixes)
    if not result.files and not arguments.quiet and not arguments.force_exclude:
        complain("no Python files were found under the given paths", "warning")
    if arguments.write_baseline is not None and not result.failures:
        from placelint.api import write_baseline

        write_baseline(result, arguments.write_baseline)
        write(f"Wrote {counted(len(result.findings), 'finding')} to {arguments.write_baseline}.\n")
        return 0
    report = render(CHECK_FORMATS[arguments.output_format], result, style_for(arguments))
    if fixed is None:
        write(report, arguments.output_file)
    else:
        from placelint.cli.fixing import deliver

        deliver(fixed, report, buffers, arguments)
    for failure in result.failures:
        shown = failure._replace(path=result.sources.place(failure.path, 1).path)
        report_failure(shown, verbose=arguments.verbose)
    return _status(result, arguments, has_fixed=bool(fixed and fixed.rewrites))


def _status(result: Result, arguments: Namespace, *, has_fixed: bool) -> int:
    if result.failures:
        return CANNOT_CHECK
    if arguments.diff or (has_fixed and arguments.exit_non_zero_on_fix):
        return FOUND_ERRORS if has_fixed and not arguments.exit_zero else 0
    is_strict = arguments.error_on_warning or result.error_on_warning
    fails = result.errors or (is_strict and (result.findings or result.coverage.incomplete))
    is_blind = (arguments.error_on_blind_spot or result.error_on_blind_spot) and result.blind_spots
    return FOUND_ERRORS if (fails or is_blind) and not arguments.exit_zero else 0

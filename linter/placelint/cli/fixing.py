"""What `check --fix` and `check --diff` write, and where."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping

from placelint.cli.arguments import style_for
from placelint.cli.streams import write
from placelint.output.diffs import rewrite_diff, shown_lines
from placelint.output.terminal import counted, printable
from placelint.project.fixes.applying import Fixed, write_rewrites


def deliver(fixed: Fixed, report: str, standard_input: Mapping[str, bytes], arguments: Namespace) -> None:
    """`report` is of the findings that are left."""
    if arguments.diff:
        _print_diff(fixed, arguments)
    elif standard_input:
        [text] = [rewrite.new for rewrite in fixed.rewrites] or standard_input.values()
        write(text)
        if arguments.output_file is None:
            print(report, end="", file=sys.stderr)
        else:
            write(report, arguments.output_file)
    else:
        write_rewrites(fixed.rewrites)
        write(report, arguments.output_file)
    if not arguments.quiet:
        print("".join(f"{printable(line)}\n" for line in _account(fixed, arguments)), end="", file=sys.stderr)


def _print_diff(fixed: Fixed, arguments: Namespace) -> None:
    style = style_for(arguments)
    diff = b"".join(rewrite_diff(rewrite, fixed.result.sources) for rewrite in fixed.rewrites)
    if style.color or (arguments.output_file is None and sys.stdout.isatty()):
        lines = shown_lines(diff.decode(errors="replace"), style)
        write("".join(f"{line}\n" for line in lines), arguments.output_file)
    else:
        write(diff, arguments.output_file)


def _account(fixed: Fixed, arguments: Namespace) -> Iterator[str]:
    sources = fixed.result.sources
    if arguments.show_fixes:
        for finding in fixed.fixed:
            name = sources.place(finding.span.path, 1).path
            yield from (f"{name}: {finding.rule}: {fix.title}" for fix in finding.fixes or ())
    if fixed.fixed:
        verb = "Would make" if arguments.diff else "Made"
        count = len(fixed.fixed)
        yield f"{verb} {count} fix{'' if count == 1 else 'es'} in {counted(len(fixed.rewrites), 'file')}."
    if hidden := sum(bool(finding.fixes) for finding in fixed.result.findings):
        yield f"--unsafe-fixes would fix {counted(hidden, 'finding')}."

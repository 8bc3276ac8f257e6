"""What a check covered, in words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from placelint.messages.findings import Finding, Omission
from placelint.output.blind_spots import blind_spot_lines
from placelint.output.terminal import Style, counted, printable
from placelint.output.versions import version_lines
from placelint.project.results import Result, Sources

_MOST_PROGRAMS = 5
_MOST_UNKNOWN_CALLS = 30


def headline(finding: Finding) -> str:
    """The message, with the named hardware that it holds on."""
    return f"{finding.message} (on {', '.join(finding.profiles)})" if finding.profiles else finding.message


def omission_lines(kind: str, omissions: Iterable[Omission], sources: Sources, style: Style) -> Iterator[str]:
    for path, line, reason in omissions:
        label = style.paint(f"{kind}:", "warning" if kind == "incomplete" else "faint")
        yield f"{label} {printable(f'{sources.place(path, line)}: {reason}')}"


def summary(
    result: Result, style: Style, blind_spots: Callable[[Result, Style], Iterator[str]] = blind_spot_lines
) -> Iterator[str]:
    coverage = result.coverage
    yield from omission_lines("incomplete", coverage.incomplete, result.sources, style)
    if style.quiet:
        return
    yield from blind_spots(result, style)
    if style.verbose:
        yield from omission_lines("skipped", coverage.skipped, result.sources, style)
        for name, count in coverage.unknown_calls[:_MOST_UNKNOWN_CALLS]:
            yield f"{style.paint('not modelled:', 'faint')} {printable(name)} ({counted(count, 'call')})"
    yield from version_lines(result, style)
    yield from _programs(result, style)
    yield f"{_verdict(result, style)} {_scopes(result, style)}"


def _programs(result: Result, style: Style) -> Iterator[str]:
    programs = [program for program in result.programs if program.needs or style.verbose]
    shown = programs if style.verbose or len(programs) <= _MOST_PROGRAMS else programs[: _MOST_PROGRAMS - 1]
    for program in shown:
        name, needs = printable(result.sources.place(program.path, 1).path), printable(program.needs)
        if result.sight[program].needs_are_certain:
            needs = needs or "no particular hardware"
        else:
            needs = f"{needs} as far as could be seen" if needs else "hardware that is not known"
        yield f"{name} needs {needs} (TensorFlow {program.tensorflow})."
    if len(shown) < len(programs):
        yield f"--verbose lists the hardware that {len(programs) - len(shown)} more programs need."


def _verdict(result: Result, style: Style) -> str:
    errors, files = len(result.errors), counted(result.files, "file")
    counts = [(errors, "error"), (len(result.findings) - errors, "warning")]
    found = " and ".join(counted(count, noun) for count, noun in counts if count)
    hidden = [(result.ignored, "ignored"), (result.baselined, "in the baseline")]
    remarks = [f"{count} {how}" for count, how in hidden if count]
    if unfinished := len({omission.path for omission in result.coverage.incomplete}):
        remarks.append(f"{counted(unfinished, 'file')} not fully checked")
    text = f"Found {found} in {files}" if found else f"No findings in {files}"
    if blind := len(result.blind_spots):
        text += f", {'and' if found else 'but'} {counted(blind, 'blind spot')}"
    text += f" ({', '.join(remarks)})." if remarks else "."
    return style.paint(text, "strong" if found or unfinished or blind else "good")


def _scopes(result: Result, style: Style) -> str:
    coverage = result.coverage
    if not coverage.scopes:
        return "No device or colocation scopes."
    text = (
        f"Of {counted(coverage.scopes, 'scope')}, {coverage.reached} reached and {coverage.resolved} resolved"
    )
    has_more = coverage.resolved < coverage.scopes and coverage.skipped and not style.verbose
    return text + ("; --verbose says why." if has_more else ".")

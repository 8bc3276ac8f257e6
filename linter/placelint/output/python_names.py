"""The names by which a program's source knows the result of a call."""

from __future__ import annotations

from placelint.source import Stack, assigned_name, text_before


def python_names(stack: Stack) -> tuple[str, ...]:
    """`self.w = f()` gives `self.w` and `w`. A result that is returned at once has its caller's names."""
    for site in stack.sites():
        if name := assigned_name(site):
            return tuple(dict.fromkeys([name, name.rpartition(".")[2]]))
        if text_before(site).strip() != "return":
            break
    return ()

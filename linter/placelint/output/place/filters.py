"""Which graphs and ops a question to `place` is about."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from placelint.graph.devices import UNSET, DeviceName, parse_python, parse_runtime
from placelint.output.place.graphs import NamedGraph, Overview
from placelint.output.survey import PlacedOp, device_ranges
from placelint.output.terminal import counted
from placelint.project.errors import UsageError
from placelint.trace import Reduction

_NO_DEVICE = ("unknown", "?")


class Filters:
    """An op must pass each kind of filter that is given, and any one of a kind will do."""

    def __init__(
        self,
        devices: Sequence[str] = (),
        ops: Sequence[str] = (),
        files: Sequence[str] = (),
        graphs: Sequence[str] = (),
    ) -> None:
        self._devices = [_read_device(text.strip()) for text in devices]
        self._ops = [pattern.strip().lower() for pattern in ops]
        self._files = list(files)
        self._graphs = [text.strip() for text in graphs]
        self._wanted_files: dict[str, bool] = {}

    @property
    def narrows_ops(self) -> bool:
        return bool(self._devices or self._ops or self._files)

    def graphs(self, overview: Overview) -> list[NamedGraph]:
        chosen = set()
        for text in self._graphs:
            named = [graph for graph in overview.graphs if text in (str(graph.number), graph.name)]
            if not named:
                names = ", ".join(dict.fromkeys(f"`{graph.name}`" for graph in overview.graphs))
                count = counted(len(overview.graphs), "graph")
                raise UsageError(
                    f"--graph {text}: the program has {count}" + (f", named {names}" * bool(names))
                )
            chosen.update(named)
        return [graph for graph in overview.graphs if graph in chosen or not self._graphs]

    def takes(self, overview: Overview, op: PlacedOp) -> bool:
        return (
            self._takes_name(op.node.op, op.name)
            and self._takes_file(overview, op.node.stack.site.source.path)
            and (not self._devices or self._takes_device([overview.survey.device(op)]))
        )

    def takes_reduction(self, overview: Overview, reduction: Reduction) -> bool:
        return (
            self._takes_name(reduction.kind, *([reduction.subject.name] if reduction.subject else []))
            and self._takes_file(overview, reduction.stack.site.source.path)
            and (not self._devices or self._takes_device([*reduction.replicas, *reduction.destinations]))
        )

    def advice(self, overview: Overview) -> list[str]:
        """What there is to choose from, for when nothing passes."""
        every = [op for graph in self.graphs(overview) for op in graph.ops]
        advice = []
        devices = {overview.survey.device(op) for op in every} if self._devices else set()
        if self._devices and not self._takes_device(devices):
            advice.append(f"The ops are on {', '.join(device_ranges(filter(None, devices))) or 'no device'}.")
        types = {op.node.op.lower(): op.node.op for op in every}
        if not any(self._takes_name(op.node.op, op.name) for op in every):
            near = [each for text in self._ops for each in get_close_matches(text, types)]
            near += [each for text in self._ops for each in types if text in each]
            listed = ", ".join(types[each] for each in list(dict.fromkeys(near))[:5])
            advice.append(f"Did you mean {listed}?" if near else "--op takes a type or a name, with * and ?.")
        paths = dict.fromkeys(op.node.stack.site.source.path for op in every)
        if not any(self._takes_file(overview, path) for path in paths):
            shown = (overview.sources.place(path, 1).path for path in paths)
            advice.append(f"The ops are made in {', '.join(shown)}.")
        return advice

    def _takes_name(self, *names: str) -> bool:
        """A name scope stands for all that is in it."""
        return not self._ops or any(
            fnmatchcase(name.lower(), pattern) or name.lower().startswith(f"{pattern.rstrip('/')}/")
            for pattern in self._ops
            for name in names
        )

    def _takes_device(self, devices: Collection[DeviceName | None]) -> bool:
        return any(
            wanted.matches(device) if wanted and device else wanted is device
            for wanted in self._devices
            for device in devices
        )

    def _takes_file(self, overview: Overview, path: str) -> bool:
        if path not in self._wanted_files:
            shown = overview.sources.place(path, 1).path
            self._wanted_files[path] = not self._files or any(
                (path + os.sep).startswith(os.path.join(os.path.realpath(given), ""))
                or any(fnmatchcase(name, given) for name in (shown, os.path.basename(path)))
                for given in self._files
            )
        return self._wanted_files[path]


def _read_device(text: str) -> DeviceName | None:
    """None asks for the ops that have no known device."""
    if text in _NO_DEVICE:
        return None
    device = parse_python(text) or parse_runtime(f"/device:{text.upper()}" if "_" in text else text)
    if device is None or device == UNSET:
        hint = "; `--devices` declares the hardware" if "=" in text else ""
        raise UsageError(f"--device {text}: write `cpu`, `gpu:1`, `/job:ps/task:0` or `unknown`{hint}")
    return device

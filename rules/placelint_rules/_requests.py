"""Finds where a device's name is written, which may be far from the ops that fail for it."""

from __future__ import annotations

from typing import NamedTuple

from placelint.graph.devices import DeviceName, parse_python
from placelint.graph.nodes import DeviceScope
from placelint.source import Site
from placelint.trace import StrategyUse, Trace
from placelint_rules._scopes import written


class Request(NamedTuple):
    site: Site  # The literal, or else the call that was given the name.
    text: str


def written_at(text: str, call: Site, trace: Trace) -> Site:
    """The literal that a call was given, unless that is in the call itself or there is none."""
    literal = trace.literal_of(text)
    if literal is None or literal.source.installed_in:
        return call
    is_inside = literal.source is call.source and call.start <= literal.start < call.end
    return call if is_inside else literal


def request_behind(
    scope: DeviceScope | None, wanted: DeviceName, absent: DeviceName, trace: Trace
) -> Request | None:
    """Where the user asked for an absent device, which a library may repeat or a function inherit."""
    if scope and scope.by_user:
        return _request(scope.shown, scope.stack.site, trace)
    if scope and (literal := trace.literal_of(scope.shown)) and not literal.source.installed_in:
        return Request(literal, scope.shown)
    for strategy in trace.strategies:
        if request := strategy_request(strategy, wanted, absent, trace):
            return request
    for use in trace.scopes:
        if isinstance(use.scope, DeviceScope) and _asks_for(written(use.scope), wanted, absent):
            return _request(use.scope.shown, use.stack.site, trace)
    return None


def strategy_request(
    strategy: StrategyUse, wanted: DeviceName, absent: DeviceName, trace: Trace
) -> Request | None:
    for text in strategy.given_devices:
        if _asks_for(parse_python(text), wanted, absent):
            return _request(text, strategy.stack.site, trace)
    is_its_own = any(_asks_for(written(scope), wanted, absent) for scope in strategy.device_scopes)
    return Request(strategy.stack.site, str(wanted)) if is_its_own else None


def _request(text: str, call: Site, trace: Trace) -> Request:
    return Request(written_at(text, call, trace), text)


def _asks_for(name: DeviceName | None, wanted: DeviceName, absent: DeviceName) -> bool:
    if name is None or not name.matches(wanted):
        return False
    return all(field in (None, own) for own, field in zip(name, absent, strict=True))

"""The settings in force for each file: the configuration, its overrides by path, then the options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from placelint.messages.findings import Finding
from placelint.project.config.config_file import ALL_RULES, Config, SettingsLayer, check_rule_names
from placelint.project.config.installed_rules import RuleInfo
from placelint.project.config.options import Options
from placelint.project.config.setting_values import read_arguments, read_hardware, read_version
from placelint.project.errors import unknown_name


class Profile(NamedTuple):
    """One set of assumptions to judge a file under."""

    name: str  # "" if it has no name.
    devices: str | None
    tensorflow: str | None
    arguments: tuple[str, ...]


class Settings:
    def __init__(self, config: Config, options: Options, rules: Mapping[str, RuleInfo]) -> None:
        self._config = config
        self._rules = rules
        self._given = SettingsLayer(
            None if options.devices is None else str(read_hardware(options.devices)),
            None if options.tensorflow is None else read_version(options.tensorflow),
            None if options.args is None else read_arguments(options.args),
            None if options.select is None else check_rule_names(options.select, rules),
            check_rule_names(options.extend_select, rules),
            check_rule_names(options.ignore, rules),
        )
        profiles = dict(config.profiles)
        for name in options.profiles:
            if name not in profiles:
                raise unknown_name("profile", name, profiles)
        self._chosen = {name: profiles[name] for name in options.profiles}

    def runs(self, path: str) -> list[Profile]:
        """`devices` from an override or an option takes the place of the profiles."""
        later = self._layers(path)[1:]
        profiles = self._chosen
        if not profiles and all(layer.devices is None for layer in later):
            profiles = dict(self._config.profiles)
        runs = []
        for name, profile in (profiles or {"": SettingsLayer()}).items():
            overrides = later[:-1]
            middle = [*overrides, profile] if self._chosen else [profile, *overrides]
            run = Profile(name, None, None, ())
            for layer in (self._config.base, *middle, self._given):
                arguments = run.arguments if layer.arguments is None else layer.arguments
                run = Profile(
                    name, layer.devices or run.devices, layer.tensorflow or run.tensorflow, arguments
                )
            runs.append(run)
        return runs

    def enabled_rules(self, path: str) -> set[str]:
        *configured, given = self._layers(path)
        enabled = self._apply([*configured, given])
        if given.select is not None:  # It replaces the project's choice, but not what a path is spared.
            enabled -= {rule for layer in configured[1:] for rule in self._expand(layer.ignore)}
        return enabled

    def rules_to_run(self) -> tuple[str, ...]:
        """Every rule that is enabled for some file."""
        everywhere = self._apply([self._config.base, self._given])
        layers = [layer for _, layer in self._config.overrides]
        extra = (self._expand([*(layer.select or ()), *layer.extend_select]) for layer in layers)
        return tuple(sorted(everywhere.union(*extra)))

    def adjust(self, finding: Finding) -> Finding | None:
        """The finding with its configured severity, or None if its rule is off for its file."""
        if finding.rule not in self.enabled_rules(finding.span.path):
            return None
        for layer in self._layers(finding.span.path):
            for rule, severity in layer.severity:
                if rule in (finding.rule, ALL_RULES):
                    finding = finding._replace(severity=severity)
        return finding

    def _layers(self, path: str) -> list[SettingsLayer]:
        overrides = (layer for patterns, layer in self._config.overrides if patterns.covers(path))
        return [self._config.base, *overrides, self._given]

    def _apply(self, layers: Iterable[SettingsLayer]) -> set[str]:
        enabled = {name for name, rule in self._rules.items() if rule.is_default}
        for layer in layers:
            if layer.select is not None:
                enabled = self._expand(layer.select)
            enabled = (enabled | self._expand(layer.extend_select)) - self._expand(layer.ignore)
        return enabled

    def _expand(self, names: Iterable[str]) -> set[str]:
        named = set(names)
        return set(self._rules) if ALL_RULES in named else named

"""Gives each test file the [build] of the nearest hit.toml above it."""

import os
from dataclasses import replace
from pathlib import Path

from hit.plan.model import Plan, TestFile
from hit.plan.request import BuildSettings, Suite
from hit.settings.document import places_searched
from hit.settings.tables import Settings


def apply_settings(plan: Plan) -> None:
    choice = plan.request.settings
    of_folder: dict[Path, BuildSettings] = {}
    of_file: dict[Path, tuple[Settings, BuildSettings]] = {}
    suites: dict[tuple[int, Path], Suite] = {}

    def settings_for(file: TestFile, folder: Path) -> BuildSettings:
        places = plan.settings_searched[folder] = tuple(places_searched(folder))
        if not os.path.lexists(path := places[-1]):
            return choice.given
        if path not in of_file:
            settings = Settings(path)
            of_file[path] = settings, settings.build(choice.profile).under(choice.given)
            plan.sources.text(path)  # The plan is outdated once this text changes.
        settings, build = of_file[path]
        is_new = path != choice.run_file and path not in plan.unused_settings
        if is_new and plan.request.asks_for(file.path):
            plan.unused_settings[path] = settings.unused_run_table(choice.profile)
        return build

    for file in plan.files:
        folder = file.path.parent
        if folder not in of_folder:
            of_folder[folder] = settings_for(file, folder)
        if (key := (id(file.suite), folder)) not in suites:
            suites[key] = _with(file.suite, of_folder[folder])
        file.suite = suites[key]


def _with(suite: Suite, settings: BuildSettings) -> Suite:
    include_dirs = tuple(dict.fromkeys([*settings.include_dirs, *suite.include_dirs]))
    return replace(suite, include_dirs=include_dirs, settings=settings)

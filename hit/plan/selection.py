"""Chooses the tests of a run, and the builds that they need."""

import re
from dataclasses import dataclass

from hit.plan.model import Build, Plan, Test


@dataclass(frozen=True)
class Filter:
    include: re.Pattern[str] | None = None
    exclude: re.Pattern[str] | None = None
    labels: tuple[str, ...] = ()
    configuration: str | None = None
    """If given, only suites added under this CTest configuration."""

    def admits(self, name: str, labels: list[str]) -> bool:
        return (
            (self.include is None or self.include.search(name) is not None)
            and (self.exclude is None or self.exclude.search(name) is None)
            and all(label in labels for label in self.labels)
        )


@dataclass
class Selection:
    tests: list[Test]
    """Excluded ones too: they are reported."""
    loose_builds: list[Build]
    """Asked for although no test runs them."""

    @property
    def runnable(self) -> list[Test]:
        return [test for test in self.tests if not test.excluded_because]

    @property
    def builds(self) -> list[Build]:
        needed = (build for test in self.runnable for build in (*test.builds, *test.may_open))
        return list(dict.fromkeys([*needed, *self.loose_builds]))


def labels_of(test: Test) -> list[str]:
    return [test.file.suite.label.partition("/")[0], *test.labels]


def select(plan: Plan, wanted: Filter) -> Selection:
    asked = {
        file
        for file in plan.files
        if plan.request.asks_for(file.path)
        and wanted.configuration in (None, file.suite.configuration)
    }
    tests = [t for t in plan.tests if t.file in asked and wanted.admits(t.name, labels_of(t))]
    used = {build for test in plan.tests if not test.excluded_because for build in test.builds}
    used.update(needed for build in plan.builds for needed in build.needs)
    only_excluded = {test.build for test in plan.tests if test.excluded_because}
    loose = [
        build
        for build in plan.builds
        if build.file in asked
        and build not in used
        and build not in only_excluded
        and wanted.admits(build.name, [])
    ]
    return Selection(tests, loose)

"""Chooses the tests of a run, and the builds that they need."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from hit.errors import HitError
from hit.plan.model import Build, Plan, Test
from hit.scan.cases import Case
from hit.scan.diagnostics import Diagnostic

_LOOKS_ON = re.compile(r"\$|\\[bBZz]|\(\?")
_Unit = TypeVar("_Unit")


class Shard(NamedTuple):
    """One of several equal parts of a run."""

    number: int
    """From 1."""
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    @staticmethod
    def parse(text: str) -> "Shard":
        return Shard(*map(int, text.split("/")))

    def part_of(self, whole: list[_Unit]) -> list[_Unit]:
        first, last = (len(whole) * n // self.total for n in (self.number - 1, self.number))
        return whole[first:last]


@dataclass(frozen=True)
class Filter:
    """What a test's name and labels must be for it to be selected."""

    include: re.Pattern[str] | None = None
    exclude: re.Pattern[str] | None = None
    labels: tuple[str, ...] = ()
    configuration: str | None = None
    """If given, only suites added under this CTest configuration."""
    names: frozenset[str] | None = None
    """If given, only these."""

    def admits(self, name: str, labels: list[str]) -> bool:
        return (
            (self.include is None or self.include.search(name) is not None)
            and (self.exclude is None or self.exclude.search(name) is None)
            and (self.names is None or name in self.names)
            and all(label in labels for label in self.labels)
        )

    def may_admit(self, test: Test) -> bool:
        """The cases of a program are filtered again once it is built."""
        labels = labels_of(test)
        if test.cases is None:
            return self.admits(test.name, labels)
        stem = test.name_around_case[0]
        if self._excludes_all_below(stem):
            return False
        more = test.cases.labels_of_more
        may_have_labels = more is None or set(self.labels) <= {*labels, *more}
        if test.cases.may_be_more and may_have_labels and self._may_include_below(stem):
            return True
        candidates = [Case(test.name), *test.written_cases]
        return any(self.admits(name, [*labels, *own]) for name, own in candidates)

    def may_admit_below(self, stem: str) -> bool:
        return not self._excludes_all_below(stem) and self._may_include_below(stem)

    def _excludes_all_below(self, stem: str) -> bool:
        """A pattern that never looks past its match also matches whatever follows the stem."""
        pattern = self.exclude
        return bool(pattern and pattern.search(stem) and not _LOOKS_ON.search(pattern.pattern))

    def _may_include_below(self, stem: str) -> bool:
        if self.names is not None and not any(name.startswith(stem) for name in self.names):
            return False
        starts = _literal_starts(self.include) if self.include else [""]
        return any(start.startswith(stem) or stem.startswith(start) for start in starts)


def _literal_starts(pattern: re.Pattern[str]) -> list[str]:
    """Every name that it matches starts with one of these: one for each top-level alternative."""
    # In a comment, any character may mean nothing.
    has_comments = re.search(r"\(\?(?:#|[a-z]*x)", pattern.pattern)
    if has_comments or pattern.flags & (re.IGNORECASE | re.MULTILINE | re.VERBOSE):
        return [""]
    alternatives, depth = [""], 0
    for token in re.findall(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", pattern.pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            alternatives.append("")
        else:
            alternatives[-1] += token
    starts = (re.match(r"\^((?:(?:[\w/ -]|\\\W)(?![*?{]))*)", each) for each in alternatives)
    return [re.sub(r"(?s)\\(.)", r"\1", start[1]) if start else "" for start in starts]


@dataclass
class Selection:
    """The tests and builds of one run."""

    tests: list[Test]
    """Excluded ones too: they are reported."""
    loose_builds: list[Build]
    """Asked for although no test runs them."""
    wanted: Filter

    @property
    def is_empty(self) -> bool:
        return not self.tests and not self.loose_builds

    @property
    def runnable(self) -> list[Test]:
        return [test for test in self.tests if not test.excluded_because]

    @property
    def builds(self) -> list[Build]:
        needed = (build for test in self.runnable for build in (*test.builds, *test.may_open))
        return list(dict.fromkeys([*needed, *self.loose_builds]))

    @property
    def consumers(self) -> list[str]:
        """They stand for the CMake targets that must be built first."""
        builds = [*self.builds, *filter(None, (test.build for test in self.runnable))]
        seen = set(builds)
        for build in builds:
            builds += set(build.needs) - seen
            seen.update(build.needs)
        return sorted({target.consumer for each in seen for target in each.cmake_targets} - {""})

    def share_of(self, shard: Shard) -> "Selection":
        """A run of neighbours by name, so that few programs are built by two shards."""
        units: list[Test | Build] = [*self.tests, *self.loose_builds]
        share = shard.part_of(sorted(units, key=lambda unit: unit.name))
        return replace(
            self,
            tests=[unit for unit in share if isinstance(unit, Test)],
            loose_builds=[unit for unit in share if isinstance(unit, Build)],
        )


def labels_of(test: Test) -> list[str]:
    return [test.file.suite.label.partition("/")[0], *test.labels]


def select(plan: Plan, wanted: Filter) -> Selection:
    asked = {
        file
        for file in plan.files
        if plan.request.asks_for(file.path)
        and wanted.configuration in (None, file.suite.configuration)
    }
    tests = [test for test in plan.tests if test.file in asked and wanted.may_admit(test)]
    # A program whose tests are all excluded is not built, nor one that is built for another.
    spoken_for = {build for test in plan.tests for build in (test.build, *test.helpers)}
    spoken_for.update(needed for build in plan.builds for needed in build.needs)
    loose = [
        build
        for build in plan.builds
        if build.file in asked and build not in spoken_for and wanted.admits(build.name, [])
    ]
    return Selection(tests, loose, wanted)


def errors_outside(selection: Selection, plan: Plan) -> list[Diagnostic]:
    """A faulty line has no name or label to be selected by, and yet may have been meant."""
    selected = {test.file for test in selection.tests}
    files = (file for file in plan.files if file.is_malformed and file not in selected)
    return [file.parsed.errors[0] for file in files if plan.request.asks_for(file.path)]


def select_or_explain(plan: Plan, wanted: Filter) -> Selection:
    selection = select(plan, wanted)
    # The project's own tests have no names until they are built.
    if not selection.is_empty or (
        wanted.configuration == "" and plan.request.project.has_other_tests
    ):
        return selection
    if wanted.names and select(plan, Filter(names=wanted.names)).is_empty:
        message = f"what failed, such as {min(wanted.names)}, is no longer among these tests"
        raise HitError(message, "run without --rerun-failed")
    if not select(plan, Filter(configuration=wanted.configuration)).is_empty:
        raise HitError("no test is selected", "'hit list' shows what -R, -E and -L select")
    places = ", ".join(str(suite.folder) for suite in plan.request.suites)
    kind = f"{wanted.configuration} " if wanted.configuration else ""
    raise HitError(
        f"no {kind}tests found in {places}",
        "a test has a HIT_START block; a file without one runs if you name the file itself",
    )

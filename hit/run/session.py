"""One run, from a written workspace to its results."""

import time
from collections.abc import Callable
from dataclasses import replace

from hit.generate.workspace import Workspace
from hit.plan.model import Test
from hit.plan.selection import Selection
from hit.report.results import Result, Run, Status
from hit.report.terminal import Terminal
from hit.run.build import build, failure_of
from hit.run.cases import final_tests
from hit.scan.diagnostics import Place


class Session:
    def __init__(
        self,
        workspace: Workspace,
        selection: Selection,
        terminal: Terminal,
        rerun_command: Callable[[str], str],
    ) -> None:
        self.workspace, self.selection, self.terminal = workspace, selection, terminal
        self.listeners: list[Callable[[Result], None]] = [terminal.finished]
        self.tests = selection.runnable
        """Final once `collect_builds` has run."""
        self._rerun_command = rerun_command
        self._results: dict[str, Result] = {}
        machine = workspace.machine
        self._run = Run(
            machine.toolchain.platform,
            machine.describe_devices(),
            machine.toolchain.description,
            notes=machine.notes + workspace.steps.adaptation_notes(selection.builds),
        )
        terminal.begin(self._run)

    @property
    def has_failed(self) -> bool:
        return any(result.status.fails_the_run for result in self._results.values())

    def build(self, jobs: int) -> None:
        start = time.monotonic()
        build(self.workspace, self.selection.builds, jobs, self.terminal.building)
        self._run.build_seconds = time.monotonic() - start

    def collect_builds(self, *, build_only: bool) -> None:
        """Reports the failures that no launcher will: with `build_only`, all of them."""
        builds = self.selection.builds
        failures = {each: failure_of(self.workspace, each) for each in builds}
        self._run.built = [each.output or each.name for each in builds if not failures[each]]
        self._run.build_only = build_only
        for each in self.selection.loose_builds:
            if failure := failures[each]:
                self._report_unbuilt(each.name, each.directive.place, *failure, None)
        if not build_only:
            self.tests = final_tests(self.selection, self.workspace)
            return
        for test in self.tests:
            failure = next(filter(None, (failures[each] for each in test.builds)), None)
            if test.file.is_malformed:
                first, *others = map(str, test.file.parsed.errors)
                log = "\n".join(others)
                self.report_test(test, Result(test.name, Status.BUILD_FAILED, first, output=log))
            elif failure:
                self._report_unbuilt(test.name, test.place, *failure, test.known_failure)
        self.tests = []

    def report(self, result: Result, place: Place | str) -> None:
        result = replace(result, place=str(place), rerun=self._rerun_command(result.name))
        self._results[result.name] = result
        for listener in self.listeners:
            listener(result)

    def report_test(self, test: Test, result: Result) -> None:
        self.report(result, test.place)

    def results(self) -> Run:
        """Those so far, however the run ended."""
        excluded = [
            Result(test.name, Status.EXCLUDED, test.excluded_because, place=str(test.place))
            for test in self.selection.tests
            if test.excluded_because
        ]
        return replace(
            self._run,
            not_run=[test.name for test in self.tests if test.name not in self._results],
            tests=sorted([*self._results.values(), *excluded], key=lambda result: result.name),
        )

    def _report_unbuilt(
        self, name: str, place: Place, reason: str, log: str, known_failure: str | None
    ) -> None:
        entry = self.selection.known.find(name)
        if why := (entry.reason if entry else known_failure):
            self.report(Result(name, Status.XFAIL, f"{why} ({reason})", output=log), place)
        else:
            self.report(Result(name, Status.BUILD_FAILED, reason, output=log), place)

"""One run, from a written workspace to its results."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from hit.generate.ctest import TestOptions
from hit.generate.workspace import Workspace
from hit.plan.model import Test
from hit.plan.selection import Selection
from hit.platforms.devices import run_one_kernel
from hit.report.results import Result, Run, Status
from hit.report.terminal import Terminal
from hit.run.build import build, failure_of
from hit.run.ctest import run_tests
from hit.scan.diagnostics import Place

_TIMEOUTS_BEFORE_A_CHECK = 3


class DeviceLost(Exception):
    pass


@dataclass(frozen=True)
class RunOptions:
    tests: TestOptions
    jobs: int
    build_only: bool
    rerun_command: Callable[[str], str]


class Session:
    def __init__(
        self, workspace: Workspace, selection: Selection, options: RunOptions, terminal: Terminal
    ) -> None:
        self._workspace, self._selection = workspace, selection
        self._options, self._terminal = options, terminal
        self._results: dict[str, Result] = {}
        self._timeouts_in_a_row: Counter[tuple[int, ...]] = Counter()
        self._planned_at = time.time()
        machine = workspace.machine
        self.run = Run(
            machine.toolchain.platform,
            machine.describe_devices(),
            machine.toolchain.description,
            build_only=options.build_only,
            notes=machine.notes + workspace.steps.adaptation_notes(selection.builds),
        )

    def carry_out(self) -> None:
        """However it ends, `run` holds the results so far."""
        self._terminal.begin(self.run)
        try:
            self._build()
            if not self._options.build_only:
                self._test()
        finally:
            for test in self._selection.tests:
                if test.excluded_because:
                    self._record(
                        Result(test.name, Status.EXCLUDED, test.excluded_because), test.place
                    )
                elif test.name not in self._results and not self._options.build_only:
                    self.run.not_run.append(test.name)
            self.run.tests = sorted(self._results.values(), key=lambda result: result.name)

    def _build(self) -> None:
        start, builds = time.monotonic(), self._selection.builds
        build(self._workspace, builds, self._options.jobs, self._terminal.building)
        self.run.build_seconds = time.monotonic() - start
        failures = {each: failure_of(self._workspace, each) for each in builds}
        self.run.built = [each.output or each.name for each in builds if not failures[each]]

        # In a full run the launcher reports the tests; builds that no test runs are left to us.
        for each in self._selection.loose_builds:
            if failure := failures[each]:
                self._report_unbuilt(each.name, each.directive.place, *failure)
        for test in self._selection.runnable if self._options.build_only else ():
            failure = next(filter(None, (failures[each] for each in test.builds)), None)
            if test.file.is_malformed:
                first, *others = map(str, test.file.parsed.errors)
                failure = first, "\n".join(others)
            if failure:
                self._report_unbuilt(test.name, test.place, *failure)

    def _report_unbuilt(self, name: str, place: Place, reason: str, log: str) -> None:
        result = Result(name, Status.BUILD_FAILED, reason, output=log)
        self._record(result, place)
        self._terminal.finished(result)

    def _test(self) -> None:
        start, options = time.monotonic(), self._options.tests
        try:
            self._round(self._selection.runnable, options)
            writer = self._workspace.test_writer(options)
            crowded = [
                test
                for test in self._selection.runnable
                if options.jobs_per_gpu > 1
                and writer.may_share(test)
                and self._results[test.name].status.ran_and_failed
            ]
            if crowded:
                self._terminal.note(f"running {len(crowded)} again, alone on the device")
                self._round(crowded, replace(options, alone=True), "while sharing its device")
        finally:
            self.run.test_seconds = time.monotonic() - start

    def _round(self, tests: list[Test], options: TestOptions, earlier_try: str = "") -> None:
        self._terminal.testing(len(tests))
        writer = self._workspace.test_writer(options)
        jobs, on_start = self._options.jobs, self._terminal.started
        with closing(run_tests(tests, writer, jobs, self._planned_at, on_start)) as results:
            for test, result in results:
                if earlier_try and result.status is Status.PASSED:
                    earlier = self._results[test.name]
                    reason = f"{earlier.status.value} {earlier_try} ({earlier.reason}), then passed"
                    result = replace(
                        result, status=Status.FLAKY, reason=reason, output=earlier.output
                    )
                self._record(result, test.place)
                self._terminal.finished(result)
                self._watch_for_a_hung_device(result)

    def _record(self, result: Result, place: Place) -> None:
        result.place, result.rerun = str(place), self._options.rerun_command(result.name)
        self._results[result.name] = result

    def _watch_for_a_hung_device(self, result: Result) -> None:
        devices = tuple(result.devices)
        if result.status is Status.TIMEOUT:
            self._timeouts_in_a_row[devices] += 1
        elif result.status is Status.PASSED:
            self._timeouts_in_a_row[devices] = 0
        if self._timeouts_in_a_row[devices] == _TIMEOUTS_BEFORE_A_CHECK:
            self._timeouts_in_a_row[devices] = 0
            after = f"after {_TIMEOUTS_BEFORE_A_CHECK} timeouts"
            if problem := run_one_kernel(self._workspace.machine.toolchain):
                raise DeviceLost(f"{after}, the device no longer answers: {problem}")
            self._terminal.note(f"{after}, the device still answers")

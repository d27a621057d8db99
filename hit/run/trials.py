"""Runs tests as often as it takes to reach their verdicts: repeats, retries and reruns alone."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from hit.generate.ctest import TestOptions
from hit.generate.workspace import Workspace
from hit.plan.model import Test
from hit.platforms.devices import run_one_kernel
from hit.report.results import Result, Status
from hit.report.terminal import Terminal
from hit.run.ctest import run_tests

_TIMEOUTS_BEFORE_A_CHECK = 3


class DeviceLost(Exception):
    pass


@dataclass(frozen=True)
class Policy:
    jobs: int
    """Tests at once, where no device limits them."""
    repeat: int = 1
    retries: int = 0
    fail_fast: bool = False


@dataclass
class Trials:
    workspace: Workspace
    options: TestOptions
    policy: Policy
    scratch: Path
    planned_at: float
    terminal: Terminal
    on_result: Callable[[Test, Result], None]
    """Called after every attempt, with the test's verdict so far."""

    def __post_init__(self) -> None:
        self._results: dict[Test, Result] = {}
        self._timeouts_in_a_row: Counter[tuple[int, ...]] = Counter()

    def run(self, tests: list[Test]) -> None:
        for number in range(1, self.policy.repeat + 1):
            if self.policy.repeat > 1 and tests:
                self.terminal.note(f"run {number} of {self.policy.repeat}")
            pending = tests
            while pending:
                done = self._round(pending, self.options, stops_early=self.policy.fail_fast)
                self._give_second_chances(list(done))
                if self.policy.fail_fast and any(self._fails(test) for test in done):
                    return
                pending = [test for test in pending if test not in done]
            repeatable = (Status.PASSED, Status.FLAKY, Status.XFAIL)
            tests = [test for test in tests if self._results[test].status in repeatable]

    def _fails(self, test: Test) -> bool:
        return self._results[test].status.fails_the_run

    def _give_second_chances(self, tests: list[Test]) -> None:
        def failing() -> list[Test]:
            return [test for test in tests if self._results[test].status.ran_and_failed]

        alone = replace(self.options, alone=self.options.jobs_per_gpu > 1)
        writer = self.workspace.test_writer(self.options)
        if alone.alone and (crowded := [test for test in failing() if writer.may_share(test)]):
            self.terminal.note(f"running {len(crowded)} again, alone on the device")
            self._round(crowded, alone, retry_of="while sharing its device")
        for number in range(1, self.policy.retries + 1):
            if again := failing():
                self.terminal.note(f"retry {number} of {self.policy.retries}")
                self._round(again, alone, retry_of="at first")

    def _round(
        self, tests: list[Test], options: TestOptions, stops_early: bool = False, retry_of: str = ""
    ) -> dict[Test, None]:
        """Returns the tests that finished."""
        self.terminal.testing(len(tests))
        writer = self.workspace.test_writer(options)
        results = run_tests(
            tests, writer, self.scratch, self.policy.jobs, self.planned_at, self.terminal.started
        )
        done: dict[Test, None] = {}
        with closing(results):
            for test, result in results:
                done[test] = None
                result = self._results[test] = _combined(self._results.get(test), result, retry_of)
                self.on_result(test, result)
                self._watch_for_a_hung_device(result)
                if stops_early and result.status.fails_the_run:
                    break
        return done

    def _watch_for_a_hung_device(self, result: Result) -> None:
        devices = tuple(result.devices)
        if result.status is Status.TIMEOUT:
            self._timeouts_in_a_row[devices] += 1
        elif result.status is Status.PASSED:
            self._timeouts_in_a_row[devices] = 0
        if self._timeouts_in_a_row[devices] == _TIMEOUTS_BEFORE_A_CHECK:
            self._timeouts_in_a_row[devices] = 0
            after = f"after {_TIMEOUTS_BEFORE_A_CHECK} timeouts"
            machine = self.workspace.machine
            if problem := run_one_kernel(machine.toolchain, machine.devices):
                raise DeviceLost(f"{after}, the device no longer answers: {problem}")
            self.terminal.note(f"{after}, the device still answers")


def _combined(earlier: Result | None, latest: Result, retry_of: str) -> Result:
    if earlier is None:
        return latest
    latest = replace(latest, attempts=earlier.attempts + 1)
    if latest.status is Status.PASSED and retry_of:
        reason = f"{earlier.status.value} {retry_of} ({earlier.reason}), then passed"
        return replace(latest, status=Status.FLAKY, reason=reason, output=earlier.output)
    if latest.status is Status.PASSED and earlier.status is Status.FLAKY:
        return replace(earlier, attempts=latest.attempts)
    if latest.status is Status.SKIPPED and retry_of:  # A skip is no answer to a failure.
        return replace(earlier, attempts=latest.attempts)
    return latest

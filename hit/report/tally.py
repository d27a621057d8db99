"""Adds up a run's events to its results."""

import time
from dataclasses import replace

from hit.report.events import Built, Event, Progressed, TestJudged, TestsFound, TestStarted
from hit.report.results import Result, Run


class Tally:
    """The reporter that knows the results so far, however the run ends."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._results = {result.name: result for result in run.tests}
        self._awaited: dict[str, None] = {}
        self._built: list[str] = []
        self._start = self._last_build = time.monotonic()
        self._first_test = 0.0

    def __call__(self, event: Event) -> None:
        match event:
            case TestJudged(result):
                self._results[result.name] = result
                self._awaited.pop(result.name, None)
            case TestStarted() | Progressed(is_build=False):
                self._first_test = self._first_test or time.monotonic()
            case Built(output):
                self._built.append(output)
                self._last_build = time.monotonic()
            case Progressed():
                self._last_build = time.monotonic()
            case TestsFound(names, instead_of):
                self._awaited.pop(instead_of, None)
                self._awaited.update((name, None) for name in names if name not in self._results)

    def results(self) -> Run:
        tests: list[Result] = [self._results[name] for name in sorted(self._results)]
        return replace(
            self._run,
            build_seconds=self._last_build - self._start,
            test_seconds=self._first_test and time.monotonic() - self._first_test,
            built=sorted(self._built),
            not_run=list(self._awaited),
            tests=tests,
        )

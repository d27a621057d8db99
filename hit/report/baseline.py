"""Compares a run with earlier ones: verdicts by name, and figures beyond their noise."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from hit.report.results import Measurement, Result, Run, Status

DEFAULT_TOLERANCE = 0.1
FEWEST_SAMPLES = 3
# Of single samples, not of their median: the samples of one process share its memory, clocks and
# neighbours, so taking more of them does not bring two runs closer.
_DEVIATIONS_OF_NOISE = 3

_Key = tuple[str, str, str, int | None]


class Trend(str, Enum):
    """Which way a figure has moved since the baseline."""

    WORSE = "worse"
    BETTER = "better"
    STEADY = "within noise"
    UNKNOWN = "too few samples"


@dataclass(frozen=True)
class Change:
    """One figure, in the baseline and now."""

    test: str
    before: Measurement
    now: Measurement
    trend: Trend

    @property
    def percent(self) -> str:
        before, now = self.before.median, self.now.median
        if not before:
            return "from 0" if now else "+0%"
        return f"{(now - before) / abs(before):+.0%}".replace("-0%", "+0%")


class Figure(NamedTuple):
    """A figure that only one of the two sides has."""

    test: str
    measurement: Measurement


@dataclass(frozen=True)
class Comparison:
    """How a run differs from its baseline."""

    baselines: list[Run]
    before: dict[str, Result]
    """The baseline's verdicts, by name."""
    newly_failing: list[Result]
    mended: list[Result]
    no_longer_run: list[str]
    """They ran then, and are now skipped, excluded or absent."""
    unfinished: list[str]
    """They ran then, and this run ended before it reached a verdict on them."""
    figures: list[Change]
    new_figures: list[Figure]
    gone_figures: list[Figure]

    @property
    def baseline(self) -> Run:
        return self.baselines[-1]

    def figures_that_are(self, trend: Trend) -> list[Change]:
        return [change for change in self.figures if change.trend is trend]


def has_failed(run: Run, comparison: Comparison | None) -> bool:
    """Failures that the baseline has too don't count."""
    if comparison is None:
        return run.has_failed
    return run.is_unfinished or bool(
        comparison.newly_failing or comparison.figures_that_are(Trend.WORSE)
    )


def baselines_for(run: Run, candidates: list[Run]) -> list[Run]:
    """Those of its target and device, or failing that of its target."""
    alike = [each for each in candidates if each.target == run.target]
    # A folder of baselines may hold the run itself, which only its times tell from an equal one.
    if run.started or run.build_seconds:
        alike = [each for each in alike if each != run] or alike
    return [each for each in alike if each.device == run.device] or alike


def compare(run: Run, baselines: list[Run], tolerance: float) -> Comparison:
    """Verdicts come from the last baseline; the samples of all are pooled."""
    before, pooled = _last_verdicts(baselines), _pooled(baselines)
    failed_before = {name for name, result in before.items() if result.status.fails_the_run}
    lost = _names_that_ran(before.values()) - _names_that_ran(run.tests)
    # `not_run` lacks the tests of a missing shard, and the cases of a program that never started.
    unfinished = lost - {result.name for result in run.tests} if run.is_unfinished else set()
    figures = _figures_of(run.tests)
    return Comparison(
        baselines,
        before,
        [result for result in run.failures if result.name not in failed_before],
        [r for r in run.tests if r.name in failed_before and r.status is Status.PASSED],
        sorted(lost - unfinished),
        sorted(unfinished),
        [
            Change(test, pooled[key], now, _trend(pooled[key], now, tolerance))
            for key, (test, now) in figures
            if key in pooled
        ],
        [figure for key, figure in figures if key not in pooled],
        _gone([result for result in before.values() if result.name not in unfinished], run),
    )


def _last_verdicts(baselines: list[Run]) -> dict[str, Result]:
    """An unfinished run says nothing of the tests that it never reached."""
    verdicts: dict[str, Result] = {}
    for baseline in baselines:
        if not baseline.is_unfinished:
            verdicts.clear()
        verdicts.update((result.name, result) for result in baseline.tests)
    return verdicts


def _names_that_ran(results: Iterable[Result]) -> set[str]:
    return {r.name for r in results if r.status not in (Status.SKIPPED, Status.EXCLUDED)}


def _figures_of(results: Iterable[Result]) -> list[tuple[_Key, Figure]]:
    return [
        ((result.name, each.name, each.unit, each.size), Figure(result.name, each))
        for result in results
        for each in result.measurements
    ]


def _gone(before: list[Result], run: Run) -> list[Figure]:
    present = dict(_figures_of(run.tests))
    return [figure for key, figure in _figures_of(before) if key not in present]


def _pooled(runs: list[Run]) -> dict[_Key, Measurement]:
    alike: dict[_Key, list[Measurement]] = defaultdict(list)
    for key, figure in _figures_of(result for run in runs for result in run.tests):
        alike[key].append(figure.measurement)
    return {
        key: replace(figures[0], samples=[sample for each in figures for sample in each.samples])
        for key, figures in alike.items()
    }


def _trend(before: Measurement, now: Measurement, tolerance: float) -> Trend:
    if min(len(before.samples), len(now.samples)) < FEWEST_SAMPLES:
        return Trend.UNKNOWN
    noise = _DEVIATIONS_OF_NOISE * math.hypot(before.deviation, now.deviation)
    rise = now.median - before.median
    if abs(rise) <= max(noise, tolerance * abs(before.median)):
        return Trend.STEADY
    return Trend.BETTER if (rise > 0) == now.more_is_better else Trend.WORSE

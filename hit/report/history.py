"""Lines up the runs of one device, and finds the tests that are flaky or slowing over them."""

from collections import defaultdict
from itertools import groupby, pairwise
from statistics import median, median_low
from typing import NamedTuple

from hit.report.baseline import Comparison
from hit.report.changes import Entry, Listing
from hit.report.results import Result, Run, Status
from hit.report.text import figure_text

MOST_RUNS_SIDE_BY_SIDE = 4
_FEWEST_RUNS = 3
_RECENT_RUNS = 3
_SLOWING_FACTOR = 1.3
_SLOWING_SECONDS = 0.1
_STEPS_OF_NOISE = 3


class History(NamedTuple):
    """The runs of one platform and device, oldest first."""

    baselines: list[Run]
    runs: list[Run]

    @property
    def whole(self) -> list[Run]:
        """Empty if they are too few to tell anything, or set toolchains side by side."""
        whole = self.baselines + self.runs
        toolchains = {run.toolchain for run in self.runs}
        compares_toolchains = len(toolchains) == len(whole) <= MOST_RUNS_SIDE_BY_SIDE
        return [] if len(whole) < _FEWEST_RUNS or compares_toolchains else whole

    def listings(self) -> list[Listing]:
        results: dict[str, list[Result]] = defaultdict(list)
        for result in (result for run in self.whole for result in run.tests):
            results[result.name].append(result)
        names = sorted({result.name for run in self.runs for result in run.tests} & results.keys())
        listings = [
            Listing(title, "odd", [Entry(n, why) for n in names if (why := judge(results[n]))])
            for title, judge in (("flaky", _flakiness), ("slowing", _slowing))
        ]
        return [listing for listing in listings if listing.entries]


def histories(runs: list[Run], comparisons: dict[int, Comparison]) -> list[History]:
    alike: dict[object, list[int]] = defaultdict(list)
    for index, run in enumerate(runs):
        alike[run.target, run.device].append(index)
    found = []
    for indices in alike.values():
        own = [runs[index] for index in indices]
        baselines = comparisons[indices[0]].baselines if indices[0] in comparisons else []
        # A folder of baselines may hold the run itself, or runs of another device.
        earlier = [each for each in baselines if each.device == own[0].device and each not in own]
        found.append(History(_oldest_first(earlier), _oldest_first(own)))
    return found


def _oldest_first(runs: list[Run]) -> list[Run]:
    """A run in which no test started stays after the one that it was given after."""
    starts = [0.0]
    for run in runs:
        starts.append(run.started or starts[-1])
    return [runs[index] for index in sorted(range(len(runs)), key=lambda i: starts[i + 1])]


def _flakiness(results: list[Result]) -> str:
    """A test that broke, stayed broken and was mended is not flaky."""
    passing = (Status.PASSED, Status.FLAKY)
    ran = [r.status for r in results if r.status.ran_and_failed or r.status in passing]
    spells = [len(list(each)) for _, each in groupby(status in passing for status in ran)]
    if Status.FLAKY in ran or len(spells) > 3 or spells[1:-1] == [1]:
        return f"failed in {len(ran) - ran.count(Status.PASSED)} of {len(ran)} runs"
    return ""


def _slowing(results: list[Result]) -> str:
    """Sets the latest passes against the earlier half, so that one slow run is not enough."""
    times = [r.seconds for r in results if r.status is Status.PASSED and r.seconds > 0]
    if len(times) < _FEWEST_RUNS:
        return ""
    half = len(times) // 2
    before, now = median(times[:half]), min(median_low(times[half:][-_RECENT_RUNS:]), times[-1])
    # From run to run, since the spread around a median would take a steady rise for noise.
    steps = [abs(later - earlier) for earlier, later in pairwise(times[:half])]
    noise = max(_SLOWING_SECONDS, _STEPS_OF_NOISE * median(steps or [0]))
    if now < _SLOWING_FACTOR * before or now - before <= noise:
        return ""
    return f"from {figure_text(before)} s to {figure_text(now)} s"

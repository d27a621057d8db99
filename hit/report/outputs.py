"""Keeps a report's size bounded, however much its tests printed."""

from hit.report.results import Result, Run
from hit.report.text import visible

# GitLab refuses a JUnit file of 30 MB, and escaping can grow text sixfold.
_ALL_OUTPUT = 4 << 20
_LONGEST_OUTPUT = 64 << 10


class OutputBudget:
    """Half is for the failing tests and half for the others. Short outputs are never cut."""

    def __init__(self, runs: list[Run]) -> None:
        lengths: dict[bool, list[int]] = {True: [], False: []}
        for result in (result for run in runs for result in run.tests):
            lengths[result.status.fails_the_run].append(len(visible(result.output)))
        self._limits = {fails: _fair_limit(each) for fails, each in lengths.items()}

    def output_of(self, result: Result) -> str:
        """Keeps both ends, where the cause and the verdict usually are."""
        text, limit = visible(result.output), self._limits[result.status.fails_the_run]
        if len(text) <= limit:
            return text
        kept = limit // 2
        gap = f"[hit: {len(text) - 2 * kept} characters left out; the results file has them]"
        return f"{text[:kept]}\n{gap}\n{text[len(text) - kept :]}"


def _fair_limit(lengths: list[int]) -> int:
    """The greatest length at which all fit."""
    left = _ALL_OUTPUT // 2
    for index, length in enumerate(sorted(lengths)):
        share = left // (len(lengths) - index)
        if length > share:
            return min(share, _LONGEST_OUTPUT)
        left -= length
    return _LONGEST_OUTPUT

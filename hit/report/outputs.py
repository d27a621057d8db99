"""Keeps a report's size bounded, however much its tests printed."""

import re

from hit.report.results import Finding, Result, Run
from hit.report.text import visible

# The first note is ours, and the launcher leaves the others in a results file.
_NOTE_OF_A_CUT = re.compile(r"\[hit: (?:\d+ characters|\d+ bytes of output|the rest is) left out")


class OutputBudget:
    """Half is for the failing tests and half for the others. Short outputs are never cut."""

    def __init__(self, runs: list[Run], characters: int, longest: int) -> None:
        def limit(lengths: list[int]) -> int:
            return min(_fair_limit(lengths, characters // 2), longest)

        lengths: dict[bool, list[int]] = {True: [], False: []}
        for result in (result for run in runs for result in run.tests):
            lengths[result.status.fails_the_run].append(len(visible(result.output)))
        self._limits = {fails: limit(each) for fails, each in lengths.items()}
        texts = (each.text for run in runs for result in run.tests for each in result.findings)
        self._finding_limit = limit([len(visible(text)) for text in texts])

    def output_of(self, result: Result) -> str:
        return _cut(visible(result.output), self._limits[result.status.fails_the_run])

    def text_of(self, finding: Finding) -> str:
        return _cut(visible(finding.text), self._finding_limit)


def _cut(text: str, limit: int) -> str:
    """Keeps both ends, where the cause and the verdict usually are."""
    if len(text) <= limit:
        return text
    kept = limit // 2
    gap = f"[hit: {len(text) - 2 * kept} characters left out; the results file has them]"
    return f"{text[:kept]}\n{gap}\n{text[len(text) - kept :]}"


def is_cut(text: str) -> bool:
    return bool(_NOTE_OF_A_CUT.search(text))


def with_findings(shown: str, result: Result) -> str:
    """Adds the first finding if the cut has taken it, since that is what failed the test."""
    text = visible(result.findings[0].text) if result.findings else ""
    if text in shown:
        return shown
    count = (
        f"the first of {len(result.findings)} findings" if result.findings[1:] else "the finding"
    )
    return f"{shown.rstrip()}\n[hit: {count}]\n{text}\n"


def _fair_limit(lengths: list[int], characters: int) -> int:
    """The greatest length at which all fit."""
    left = characters
    for index, length in enumerate(sorted(lengths)):
        share = left // (len(lengths) - index)
        if length > share:
            return share
        left -= length
    return characters

"""Adds up the lines that ran, over sides, files and shards."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from hit.report.results import CoveredFile


class Share(NamedTuple):
    """How many of some lines ran."""

    ran: int
    lines: int

    @property
    def percent(self) -> str:
        """Rounded down, so that 100% means every line."""
        return f"{1000 * self.ran // self.lines / 10:.1f}%" if self.lines else ""

    def __str__(self) -> str:
        return f"{self.ran} of {self.lines} lines" + f" ({self.percent})" * bool(self.lines)


def shares_of(files: list[CoveredFile]) -> tuple[Share, Share, Share]:
    """Those of all lines, of the host's, and of the kernels'."""
    return (
        _share((f.host_ran + f.kernel_ran, f.host_missed + f.kernel_missed) for f in files),
        _share((f.host_ran, f.host_missed) for f in files),
        _share((f.kernel_ran, f.kernel_missed) for f in files),
    )


def coverage_totals(files: list[CoveredFile]) -> str:
    return "{} ran; host {}, kernels {}".format(*shares_of(files))


def merged_coverage(files: Iterable[CoveredFile]) -> list[CoveredFile]:
    """One record for each file. A line ran if any record says so."""
    alike: dict[str, list[CoveredFile]] = defaultdict(list)
    for each in files:
        alike[each.file].append(each)
    return [
        CoveredFile(
            file,
            *_union([(each.host_ran, each.host_missed) for each in records]),
            *_union([(each.kernel_ran, each.kernel_missed) for each in records]),
        )
        for file, records in sorted(alike.items())
    ]


def _share(files: Iterable[tuple[list[int], list[int]]]) -> Share:
    counts = [(len({*ran}), len({*ran, *missed})) for ran, missed in files]
    return Share(sum(ran for ran, _ in counts), sum(lines for _, lines in counts))


def _union(records: list[tuple[list[int], list[int]]]) -> tuple[list[int], list[int]]:
    ran = {line for lines, _ in records for line in lines}
    return sorted(ran), sorted({line for _, lines in records for line in lines} - ran)

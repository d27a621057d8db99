"""Merge shards, set platforms side by side, and compare with an earlier run."""

import argparse
import math
import os
import re
import sys
from pathlib import Path

from hit.errors import HitError
from hit.report import is_on_github
from hit.report.baseline import DEFAULT_TOLERANCE, Comparison, baselines_for, compare, has_failed
from hit.report.covered_lines import coverage_totals
from hit.report.differences import over_time, side_by_side, since_baseline
from hit.report.github import Shield, summarise_report
from hit.report.headline import headline, headline_text
from hit.report.history import histories
from hit.report.results import Run
from hit.report.results_file import read_runs
from hit.report.series_file import is_series
from hit.report.shards import Source, whole_runs
from hit.report.terminal import Terminal
from hit.report.writing import clear_reports, write_reports
from hit.run.config import RunConfig, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", nargs="+", metavar="RESULTS", help="files from --json, or folders of them")
    add("--baseline", action="append", default=[], metavar="RESULTS", help="an earlier run")
    add(
        "--tolerance",
        type=_percentage,
        default=DEFAULT_TOLERANCE,
        metavar="PERCENT",
        help=f"figures may change by this much ({DEFAULT_TOLERANCE * 100:g})",
    )
    add_options(parser, "reports")
    parser.epilog = "With a baseline, only what has become worse makes the exit status 1."


def main(arguments: argparse.Namespace) -> int:
    reports = RunConfig.of(arguments).reports
    inputs = [*map(_files_in, arguments.results), *map(_files_in, arguments.baseline)]
    read = {os.path.realpath(file) for files in inputs for file in files}
    clear_reports(path for path in reports.values() if os.path.realpath(path) not in read)
    runs = _read_runs(arguments.results)
    if arguments.json and not is_series(runs):
        titles = ", ".join(run.title for run in runs)
        raise HitError(f"--json holds one run, and these are {len(runs)}: {titles}")
    comparisons = _compare(runs, _read_runs(arguments.baseline), arguments.tolerance)
    are_written = write_reports(runs, comparisons, reports)

    _show(runs, comparisons)
    if not are_written:
        return 2
    return int(any(has_failed(run, comparisons.get(index)) for index, run in enumerate(runs)))


def _show(runs: list[Run], comparisons: dict[int, Comparison]) -> None:
    lines = side_by_side(runs) if len(runs) > 1 else []
    for history in histories(runs, comparisons):
        lines += over_time(history)
    for index, run in enumerate(runs) if comparisons else ():
        if index in comparisons:
            lines += since_baseline(run, comparisons[index])
        else:
            lines += ["", f"{run.title} has no baseline, so all of its failures count"]

    shield = Shield(sys.stdout) if is_on_github() else None
    if shield:
        shield.put_up()
    for run in runs:
        coverage = coverage_totals(run.coverage) if run.coverage else ""
        Terminal(sys.stdout, verbose=False).summary([run], coverage)
    clauses = headline(runs, comparisons)
    if lines:
        print(*lines, "", f"hit report: {headline_text(clauses)}", sep="\n")
    if shield:
        shield.take_down()
        totals = [run.summary for run in runs]
        summarise_report(clauses[0].tone, headline_text(clauses), totals + lines)


def _percentage(text: str) -> float:
    try:
        percent = float(text.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage from 0 up")
    return percent / 100


def _files_in(name: str) -> list[Path]:
    if not os.path.isdir(name):
        return [Path(name)]
    # The last baseline gives the verdicts, so 10.json must come after 9.json.
    return sorted(
        Path(name).glob("*.json"),
        key=lambda file: (re.sub("[0-9]+", lambda digits: digits[0].zfill(20), file.name), file),
    )


def _read_runs(names: list[str]) -> list[Run]:
    files = []
    for name in names:
        if not (found := _files_in(name)):
            raise HitError(f"{name} holds no .json files")
        files += found
    sources = [Source(str(file), run) for file in files for run in read_runs(file)]
    return [run for _, run in whole_runs(sources)]


def _compare(runs: list[Run], baselines: list[Run], tolerance: float) -> dict[int, Comparison]:
    """By the run's index."""
    matches = {index: baselines_for(run, baselines) for index, run in enumerate(runs)}
    if baselines and not any(matches.values()):
        raise HitError(
            f"the baseline ran on {baselines[0].name}, and the results on {runs[0].name}",
            "to set platforms side by side, give both without --baseline",
        )
    return {i: compare(runs[i], earlier, tolerance) for i, earlier in matches.items() if earlier}

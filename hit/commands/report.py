"""Merge shards, set platforms side by side, and compare with an earlier run."""

import argparse
import math
import sys
from pathlib import Path

from hit.commands import options
from hit.errors import HitError
from hit.report.baseline import DEFAULT_TOLERANCE, Comparison, baselines_for, compare, has_failed
from hit.report.differences import side_by_side, since_baseline
from hit.report.results import Run
from hit.report.results_file import read_json
from hit.report.shards import Source, whole_runs
from hit.report.terminal import Terminal
from hit.report.writing import write_reports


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
    add("--json", type=options.output_file, metavar="FILE", help="write the merged results file")
    add("--junit", type=options.output_file, metavar="FILE", help="write JUnit XML")
    add("--html", type=options.output_file, metavar="FILE", help="write one self-contained page")
    parser.epilog = "With a baseline, only what has become worse makes the exit status 1."


def main(arguments: argparse.Namespace) -> int:
    runs = _read_runs(arguments.results)
    if arguments.json and len(runs) > 1:
        titles = ", ".join(run.title for run in runs)
        raise HitError(f"--json holds one run, and these are {len(runs)}: {titles}")
    comparisons = _compare(runs, _read_runs(arguments.baseline), arguments.tolerance)
    write_reports(
        runs, comparisons, json=arguments.json, junit=arguments.junit, html=arguments.html
    )

    for run in runs:
        Terminal(sys.stdout, verbose=False).summary(run)
    lines = side_by_side(runs) if len(runs) > 1 else []
    for index, run in enumerate(runs) if arguments.baseline else ():
        if index in comparisons:
            lines += since_baseline(run, comparisons[index])
        else:
            lines += ["", f"{run.title} has no baseline, so all of its failures count"]
    sys.stdout.writelines(f"{line}\n" for line in lines)
    return int(any(has_failed(run, comparisons.get(index)) for index, run in enumerate(runs)))


def _percentage(text: str) -> float:
    try:
        percent = float(text.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage from 0 up")
    return percent / 100


def _read_runs(names: list[str]) -> list[Run]:
    files = []
    for path in map(Path, names):
        found = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not found:
            raise HitError(f"{path} holds no .json files")
        files += found
    return [run for _, run in whole_runs([Source(str(file), read_json(file)) for file in files])]


def _compare(runs: list[Run], baselines: list[Run], tolerance: float) -> dict[int, Comparison]:
    """By the run's index."""
    matches = {index: baselines_for(run, baselines) for index, run in enumerate(runs)}
    if baselines and not any(matches.values()):
        raise HitError(
            f"the baseline ran on {baselines[0].platform}, and the results on {runs[0].platform}",
            "to set platforms side by side, give both without --baseline",
        )
    return {i: compare(runs[i], earlier, tolerance) for i, earlier in matches.items() if earlier}

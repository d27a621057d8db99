"""Joins the shards of a run, and notices those that are missing or doubled."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from hit.errors import HitError
from hit.report.covered_lines import merged_coverage
from hit.report.results import Run, Status

_MOST_NAMED = 10


class Source(NamedTuple):
    """A run, and where it was read from."""

    name: str
    """Of the file or files."""
    run: Run


def parse_shard(text: str) -> tuple[int, int] | None:
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    return (int(parts[1]), int(parts[2])) if parts and 0 < int(parts[1]) <= int(parts[2]) else None


def whole_runs(sources: list[Source]) -> list[Source]:
    """Merges each platform's shards. The runs keep the order of their first files."""
    groups: dict[object, list[Source]] = defaultdict(list)
    for index, source in enumerate(sources):
        groups[source.run.target if source.run.shard else index].append(source)
    return [
        _failed_if_empty(_merge(shards) if shards[0].run.shard else shards[0])
        for group in groups.values()
        for shards in _apart_by_device(group)
    ]


def joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))


def _failed_if_empty(source: Source) -> Source:
    run = source.run
    has_verdicts = any(result.status is not Status.EXCLUDED for result in run.tests)
    if not (has_verdicts or run.is_unfinished or (run.build_only and run.built)):
        run.stopped_because = f"no test ran in {source.name}"
    return source


def _apart_by_device(group: list[Source]) -> list[list[Source]]:
    """One run's shards may land on unlike devices; but if shards repeat, these are two runs."""
    if len({source.run.shard for source in group}) == len(group):
        return [group]
    by_device: dict[str, list[Source]] = defaultdict(list)
    for source in group:
        by_device[source.run.device].append(source)
    return list(by_device.values())


def _merge(sources: list[Source]) -> Source:
    by_number, total = _numbered(sources)
    runs = [by_number[number].run for number in sorted(by_number)]
    _refuse_unlike_shards(sources)
    _refuse_doubled_tests(sources)
    problems = [f"shard {run.shard}: {run.stopped_because}" for run in runs if run.stopped_because]
    if lacking := total - len(runs):
        absent = (f"{n}/{total}" for n in range(1, total + 1) if n not in by_number)
        more = f" and {lacking - _MOST_NAMED} more" if lacking > _MOST_NAMED else ""
        problems.append(f"no results for shard {', '.join(islice(absent, _MOST_NAMED))}{more}")
    tests = [
        replace(result, runner=result.runner or f"shard {run.shard}")
        for run in runs
        for result in run.tests
    ]
    notes = list(dict.fromkeys(note for run in runs for note in run.notes))
    if any(run.coverage for run in runs):
        uncounted = (run.shard for run in runs if run.tests and not run.coverage)
        notes += [f"the coverage lacks shard {shard}" for shard in uncounted]
    merged = Run(
        runs[0].platform,
        # A shard with nothing to run never looks for a device.
        joined(run.device for run in runs if run.tests) or runs[0].device,
        joined(run.toolchain for run in runs),
        test_list=runs[0].test_list,
        build_only=runs[0].build_only,
        build_seconds=max(run.build_seconds for run in runs),
        test_seconds=max(run.test_seconds for run in runs),
        built=sorted({output for run in runs for output in run.built}),
        notes=notes,
        stopped_because=joined(problems),
        not_run=sorted(name for run in runs for name in run.not_run),
        tests=sorted(tests, key=lambda result: result.name),
        arch=joined(run.arch for run in runs),
        suppressions=joined(run.suppressions for run in runs),
        coverage=merged_coverage(file for run in runs for file in run.coverage),
    )
    return Source(f"{len(runs)} of {total} shards", merged)


def _numbered(sources: list[Source]) -> tuple[dict[int, Source], int]:
    by_number: dict[int, Source] = {}
    first = sources[0]
    totals = set()
    for source in sources:
        number, total = map(int, source.run.shard.split("/"))
        totals.add(total)
        if len(totals) > 1:
            raise HitError(
                f"{first.name} is shard {first.run.shard}, but {source.name} is "
                f"{source.run.shard}: they are not of one run"
            )
        if number in by_number:
            raise HitError(
                f"shard {source.run.shard} of {source.run.title} is given twice: "
                f"{by_number[number].name} and {source.name}",
                "to compare two runs, give each file of the earlier one with --baseline",
            )
        by_number[number] = source
    return by_number, totals.pop()


def _refuse_unlike_shards(sources: list[Source]) -> None:
    """Some test would be in none of them."""
    first = sources[0]
    for other in sources:
        if other.run.test_list != first.run.test_list:
            raise HitError(
                f"{first.name} and {other.name} are shards of different lists of tests",
                "every shard needs the same sources, paths and filters",
            )
        if other.run.build_only != first.run.build_only:
            built, ran = (other, first) if other.run.build_only else (first, other)
            raise HitError(
                f"{built.name} only built its tests, but {ran.name} ran its own",
                f"run shard {built.run.shard} again without --build-only",
            )


def _refuse_doubled_tests(sources: list[Source]) -> None:
    names = [{*(result.name for result in run.tests), *run.not_run} for _, run in sources]
    for name, count in Counter(name for each in names for name in each).items():
        if count > 1:
            files = [each.name for each, held in zip(sources, names, strict=True) if name in held]
            raise HitError(
                f"{name} is in more than one shard: {' and '.join(files)}",
                "every shard needs the same sources, paths and filters",
            )

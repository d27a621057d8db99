"""Write a list of known failures from results files, so that those runs would be green."""

import argparse
import os
import sys
from collections.abc import Iterable

from hit.commands import options
from hit.errors import HitError
from hit.files import absolute
from hit.plan.known_failures import KnownFailure, file_text, load, pattern_for
from hit.report.results import Result, Run, Status
from hit.report.results_file import read_json
from hit.scan.sources import read_source

_LONGEST_REASON = 200
_ALSO_LISTED = (Status.BUILD_FAILED, Status.XFAIL)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="RESULTS", help="files from --json")
    parser.add_argument(
        "-o", dest="output", type=options.output_file, metavar="FILE", help="add to this list"
    )


def main(arguments: argparse.Namespace) -> int:
    entries = _entries(read_json(absolute(path)) for path in arguments.results)
    path = arguments.output
    if path is None:
        sys.stdout.write(file_text(entries.values()))
        return 0
    text = read_source(path) if path.is_file() else ""
    if text.lstrip("\ufeff \t\r\n").startswith("{"):
        raise HitError(f"{path} is a DisabledTests file, which hit only reads", "choose another")
    lists = {each: load([path] if text else [], each) for each in {key[1] for key in entries}}
    added = []
    for (name, platform), entry in entries.items():
        if not (listed := lists[platform].find(name)):
            added.append(entry)
        elif (listed.action, entry.action) == ("xfail", "skip"):
            advice = f"put this above it: {entry.line()}"
            print(f"hit: {name} hangs, which its xfail doesn't cover; {advice}", file=sys.stderr)

    lines = "".join(f"{entry.line()}\n" for entry in added)
    if text and lines and not text.endswith(("\n", "\r")):
        lines = "\n" + lines
    newline = "\r\n" if "\r\n" in text else "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    # Appending keeps the user's lines, and the file's links, owner and mode.
    with path.open("a", encoding="utf-8", newline=newline) as file:
        file.write(lines if text else file_text(added))
        is_standard_output = os.path.sameopenfile(file.fileno(), 1)
    summary = f"hit: added {len(added)} known failures to {path}"
    print(summary, file=sys.stderr if is_standard_output else sys.stdout)
    return 0


def _entries(runs: Iterable[Run]) -> dict[tuple[str, str], KnownFailure]:
    """By name and platform, in that order."""
    entries: dict[tuple[str, str], KnownFailure] = {}
    for run in runs:
        for result in run.tests:
            key = result.name, run.platform
            if _is_malformed(result):
                print(f"hit: no known failure covers {result.reason}", file=sys.stderr)
            elif result.status.ran_and_failed or result.status in _ALSO_LISTED:
                has_hung = key in entries and entries[key].action == "skip"
                entries[key] = entries[key] if has_hung else _entry(result, run.platform)
    return dict(sorted(entries.items()))


def _is_malformed(result: Result) -> bool:
    """Its reason is then a diagnostic in its own file."""
    file = result.place.rsplit(":", 2)[0]
    return result.status is Status.BUILD_FAILED and result.reason.startswith(f"{file}:")


def _entry(result: Result, platform: str) -> KnownFailure:
    # A test that fails a check and then hangs is `failed`, but no xfail covers it.
    hangs = result.status is Status.TIMEOUT or result.reason.startswith("still running after")
    reason = result.reason.strip()[:_LONGEST_REASON] or result.status.value
    return KnownFailure("skip" if hangs else "xfail", (platform,), pattern_for(result.name), reason)

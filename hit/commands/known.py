"""Write a list of known failures from results files, so that those runs would be green."""

import argparse
import sys

from hit.commands import options
from hit.errors import HitError
from hit.files import absolute, write_if_changed
from hit.plan.known_failures import KnownFailure, file_text, load, pattern_for
from hit.report.results import Result, Status
from hit.report.results_file import read_json
from hit.scan.sources import read_source

_LONGEST_REASON = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="RESULTS", help="files from --json")
    parser.add_argument(
        "-o", dest="output", type=options.output_file, metavar="FILE", help="add to this list"
    )


def main(arguments: argparse.Namespace) -> int:
    runs = [read_json(absolute(path)) for path in arguments.results]
    entries = {
        (result.name, run.platform): _entry(result, run.platform)
        for run in runs
        for result in run.tests
        if result.status.ran_and_failed or result.status in (Status.BUILD_FAILED, Status.XFAIL)
    }
    path = arguments.output
    if path is None:
        sys.stdout.write(file_text(entries[key] for key in sorted(entries)))
        return 0
    # The user's own lines, reasons and comments stay.
    lists = {run.platform: load([path] if path.exists() else [], run.platform) for run in runs}
    added = [entries[key] for key in sorted(entries) if not lists[key[1]].find(key[0])]
    text = read_source(path) if path.exists() else file_text([])
    if text.lstrip("\ufeff \t\r\n").startswith("{"):
        raise HitError(f"{path} is a DisabledTests file, which hit only reads", "choose another")
    text += "" if text.endswith("\n") or not text else "\n"
    write_if_changed(path, text + "".join(f"{entry.line()}\n" for entry in added))
    print(f"hit: added {len(added)} known failures to {path}")
    return 0


def _entry(result: Result, platform: str) -> KnownFailure:
    action = "skip" if result.status is Status.TIMEOUT else "xfail"
    reason = result.reason[:_LONGEST_REASON] or result.status.value
    return KnownFailure(action, (platform,), pattern_for(result.name), reason)

"""Measures the harness, each figure beside its baseline."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench import builds, checks, configure, kernels, page, turnaround
from bench.rig import Rig
from hit.errors import HitError

_BENCHMARKS = {
    "configure": configure.scaling,
    "build": builds.cold_builds,
    "edit": turnaround.edit_and_run,
    "overhead": turnaround.overhead_per_test,
    "scale": turnaround.many_tests,
    "kernels": kernels.against_peers,
    "checks": checks.all_checks,
    "page": page.large_report,
}


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(_BENCHMARKS)}")
    parser.add_argument("--repeats", type=_count, default=5, help="the least cost counts")
    parser.add_argument("--files", type=_count, default=383, help="in a generated tree")
    parser.add_argument("--sample", type=_count, default=20, help="targets in a cold build")
    parser.add_argument("--tests", type=_count, default=5000, help="in the smaller run of scale")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in _BENCHMARKS]:
        parser.error(f"no benchmark is called '{unknown[0]}'; choose from {', '.join(_BENCHMARKS)}")
    try:
        with tempfile.TemporaryDirectory(prefix="hit-bench-") as folder:
            sizes = arguments.repeats, arguments.files, arguments.sample, arguments.tests
            rig = Rig(Path(folder), *sizes)
            print(f"CPU time on {rig.processor}")
            for name in arguments.names or _BENCHMARKS:
                for row in _BENCHMARKS[name](rig):
                    print(row, flush=True)
    except HitError as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 2
    return 0


sys.exit(main())

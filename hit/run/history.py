"""Remembers which tests of a build folder are failing, for `--rerun-failed`."""

import json
from pathlib import Path

from hit.errors import HitError
from hit.files import write_if_changed
from hit.report.results import Run

_FILE = ".hit/failing.json"


def failing_tests(build_root: Path) -> frozenset[str]:
    path = build_root / _FILE
    if not path.is_file():
        raise HitError(
            f"--rerun-failed: nothing has run in {build_root} yet",
            "give the same paths, platform and -B as before",
        )
    return frozenset(json.loads(path.read_text()))


def remember(build_root: Path, run: Run) -> None:
    """A test stays listed until it has run again, and not failed."""
    earlier = failing_tests(build_root) if (build_root / _FILE).is_file() else frozenset()
    failing = earlier - {result.name for result in run.tests} - set(run.built)
    names = sorted(failing | {result.name for result in run.failures})
    write_if_changed(build_root / _FILE, json.dumps(names))

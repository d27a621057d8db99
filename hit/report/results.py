"""The verdicts of a run, and the file that stores them."""

import json
import os
from collections import Counter
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path

from hit.files import write_if_changed

SCHEMA = 1


class Status(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    BUILD_FAILED = "build-failed"
    SKIPPED = "skipped"
    EXCLUDED = "excluded"
    XFAIL = "xfail"
    XPASS = "xpass"
    FLAKY = "flaky"

    @property
    def ran_and_failed(self) -> bool:
        return self in (Status.FAILED, Status.CRASHED, Status.TIMEOUT)

    @property
    def fails_the_run(self) -> bool:
        return self.ran_and_failed or self in (Status.BUILD_FAILED, Status.XPASS)


@dataclass
class Result:
    name: str
    status: Status
    reason: str = ""
    seconds: float = 0.0
    output: str = ""
    place: str = ""
    """The directive's `file:line:column`."""
    rerun: str = ""
    started: float = 0.0
    """Seconds since the epoch; 0 if it never ran."""
    devices: list[int] = field(default_factory=list)
    """Those allotted to it."""


@dataclass
class Run:
    platform: str
    device: str
    toolchain: str
    build_only: bool = False
    build_seconds: float = 0.0
    test_seconds: float = 0.0
    built: list[str] = field(default_factory=list)
    """The outputs that are ready."""
    notes: list[str] = field(default_factory=list)
    """Adapted flags and the like."""
    stopped_because: str = ""
    not_run: list[str] = field(default_factory=list)
    """The tests that a stopped run never finished."""
    tests: list[Result] = field(default_factory=list)

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(result.status for result in self.tests)
        return {status: counts[status] for status in Status if counts[status]}

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.tests if result.status.fails_the_run]


def printable(text: str) -> str:
    """Replaces the bytes of a name or path that aren't UTF-8."""
    return os.fsencode(text).decode(errors="replace")


def write_json(run: Run, path: Path) -> None:
    text = printable(json.dumps({"schema": SCHEMA, **asdict(run)}, indent=1, ensure_ascii=False))
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which can't be replaced.
        path.write_text(text + "\n", encoding="utf-8")
    else:
        write_if_changed(path, text + "\n")

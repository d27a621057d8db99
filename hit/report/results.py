"""The verdicts and figures of a run. Every field here is a member of the results file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from hit.platforms.table import PLATFORMS

LARGEST_NUMBER = 1e100
NOT_RUN = "not run"


def _median(values: list[float]) -> float:
    from statistics import median  # It is slow to import, and few runs have figures.

    return median(values)


class Status(str, Enum):
    """A test's verdict."""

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
class Measurement:
    """A figure that a test printed, with all of its samples."""

    name: str
    unit: str
    samples: list[float]
    size: int | None = None
    """In bytes, for a figure that is measured at several sizes."""

    @property
    def median(self) -> float:
        return _median(self.samples)

    @property
    def deviation(self) -> float:
        """Estimates the samples' standard deviation in a way that ignores outliers."""
        median = self.median
        return 1.4826 * _median([abs(sample - median) for sample in self.samples])

    @property
    def more_is_better(self) -> bool:
        return self.unit.endswith("/s")


@dataclass
class Finding:
    """A bug that --sanitize found. A fault in its set-up has no check."""

    check: str = ""
    file: str = ""
    line: int = 0
    summary: str = ""
    text: str = ""


@dataclass
class Suppressed:
    """How many distinct findings one rule of a suppression file hid."""

    rule: str
    count: int


@dataclass
class Result:
    """What became of one test."""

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
    attempts: int = 1
    runner: str = ""
    """In a merged run, the shard that ran it, with its node if that is known."""
    measurements: list[Measurement] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    suppressed: list[Suppressed] = field(default_factory=list)

    @property
    def has_hung(self) -> bool:
        """A test with a failed check or a finding is `failed`, even if it then hangs."""
        says_so = re.search("(?:^|; then )still running after ", self.reason)
        return self.status is Status.TIMEOUT or bool(says_so)


@dataclass
class CoveredFile:
    """The numbers of a source file's lines that ran and that did not, under --coverage."""

    file: str
    host_ran: list[int] = field(default_factory=list)
    host_missed: list[int] = field(default_factory=list)
    kernel_ran: list[int] = field(default_factory=list)
    kernel_missed: list[int] = field(default_factory=list)


@dataclass
class Run:
    """The results of one run on one platform, or of one of its shards."""

    platform: str
    device: str = ""
    toolchain: str = ""
    shard: str = ""
    """Such as `2/4`; empty for a whole run."""
    test_list: str = ""
    """A digest of all the tests selected, which is the same in every shard of a run."""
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
    arch: str = ""
    """The GPU that the CPU device was asked to act as."""
    suppressions: str = ""
    """The suppression file."""
    coverage: list[CoveredFile] = field(default_factory=list)
    """The runs of several GPUs are counted together, so each has the sum."""

    @property
    def target(self) -> tuple[str, str]:
        """Only runs with equal targets are shards of one run, or baselines for each other."""
        record = PLATFORMS.get(self.platform)
        return self.platform, self.arch or (record.acts_as if record else "")

    @property
    def suppressed(self) -> list[Suppressed]:
        """The most used rule comes first."""
        counts = Counter[str]()
        for each in (each for result in self.tests for each in result.suppressed):
            counts[each.rule] += each.count
        return [Suppressed(*each) for each in counts.most_common()]

    @property
    def use_of_suppressions(self) -> str:
        """Empty if there is nothing to say."""
        if not (rules := self.suppressed):
            return f"no finding was suppressed by {self.suppressions}" * bool(self.suppressions)
        total, tests = sum(e.count for e in rules), sum(bool(e.suppressed) for e in self.tests)
        return f"{total} finding{'s' * (total != 1)} suppressed in {tests} test{'s' * (tests != 1)}"

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(result.status for result in self.tests)
        return {status: counts[status] for status in Status if counts[status]}

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.tests if result.status.fails_the_run]

    @property
    def started(self) -> float:
        """When its first test did; 0 if none did."""
        return min((result.started for result in self.tests if result.started), default=0)

    @property
    def totals(self) -> str:
        counts = [f"{len(self.built)} built"] * self.build_only
        counts += [f"{count} {status.value}" for status, count in self.counts.items()]
        counts += [f"{len(self.not_run)} {NOT_RUN}"] * bool(self.not_run)
        return ", ".join(counts) or "nothing ran"

    @property
    def summary(self) -> str:
        stop = f"; stopped: {self.stopped_because}" * bool(self.stopped_because)
        return f"{self.title}: {self.totals}{stop}"

    @property
    def is_unfinished(self) -> bool:
        return bool(self.not_run or self.stopped_because)

    @property
    def has_failed(self) -> bool:
        return self.is_unfinished or bool(self.failures)

    @property
    def name(self) -> str:
        return f"{self.platform} as {self.arch}" if self.arch else self.platform

    @property
    def title(self) -> str:
        return f"{self.name} ({self.device})" if self.device else self.name


def under_arch(name: str, arch: str) -> str:
    """How a test is named where those of several architectures stand together."""
    return f"{name} [{arch}]" if arch else name

"""What a command costs, and how that compares."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hit.errors import HitError

_MEGABYTES_ALLOWED = 500


@dataclass(frozen=True, order=True)
class Cost:
    """What one command used, and what it printed."""

    seconds: float
    """Of CPU, with all descendants. Other work on the machine disturbs it less than wall time."""
    peak_bytes: int
    """Of the largest process."""
    output: str


def cost_of(command: Sequence[str | Path], variables: Mapping[str, str]) -> Cost:
    """A command that fails has no cost worth comparing."""
    with subprocess.Popen(
        command,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        output = "".join(process.stdout or ())
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise HitError(f"{' '.join(map(str, command))} failed:\n{output[-3000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def least_costs(repeats: int, *jobs: Callable[[], Cost]) -> list[Cost]:
    """The jobs take turns, so that a busy minute hits them all."""
    rounds = [[job() for job in jobs] for _ in range(repeats)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


@dataclass(frozen=True)
class Row:
    """A figure beside its baseline."""

    work: str
    measured: float
    baseline_name: str
    baseline: float
    unit: str
    target: float | None = None
    """The largest ratio that we aim for."""

    def __str__(self) -> str:
        ratio = self.measured / self.baseline
        line = (
            f"{self.work:<42}{self.measured:8.2f} {self.unit:<2} = {ratio:6.3f} x "
            f"{self.baseline_name} ({self.baseline:.2f} {self.unit})"
        )
        if self.target is None:
            return line
        return f"{line}; target {self.target:g}: {'met' if ratio <= self.target else 'missed'}"


def memory_row(work: str, cost: Cost) -> Row:
    return Row(f"{work}, memory", cost.peak_bytes / 1e6, "the limit", _MEGABYTES_ALLOWED, "MB", 1)

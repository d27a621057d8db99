"""Submits, watches and cancels one job array, through Slurm's own commands."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hit.errors import HitError

# The user's options come after these, and so win.
_DEFAULTS = ("--job-name=hit", "--export=ALL", "--no-requeue", "--output=/dev/null")
_NOT_THE_USERS = re.compile(r"-a.*|-W|--(?:array|wrap|wait|test-only)(?:=.*)?")
# These set a user's default filters, which could hide our job.
_FILTERS = ("SQUEUE_", "SCANCEL_")
_ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "PREEMPTED"}
_ENDED |= {"OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "GONE"}
_SECONDS_TO_LEARN_THE_ID = 15


class NoAnswer(Exception):
    """The controller is down or busy; the jobs go on without it."""


class Task(NamedTuple):
    """One member of a job array, as Slurm last showed it."""

    state: str = "GONE"
    """Slurm's name for it. Slurm forgets a task some time after its end."""
    node: str = ""
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED

    def __str__(self) -> str:
        if self.state == "PENDING":
            return self.state + (f" ({self.reason})" if self.reason != "None" else "")
        return self.state + (f" on {self.node}" if self.node else "")


@dataclass(frozen=True)
class ArrayJob:
    """A submitted job array."""

    id: str
    cluster: str = ""

    def tasks(self) -> dict[int, Task]:
        fields = "--format=%K|%T|%N|%r"
        query = ["--noheader", "--all", "--array", "--states=all", fields, f"--jobs={self.id}"]
        try:
            listing = self._ask("squeue", *query)
        except NoAnswer as error:
            if "Invalid job id" in str(error):
                return {}
            raise
        rows = re.findall(r"^(\d+)\|(\w+)\|(.*?)\|(.*)", listing, re.MULTILINE)
        return {int(index): Task(*rest) for index, *rest in rows}

    def cancel(self) -> None:
        self._ask("scancel", "--quiet", self.id)

    def _ask(self, *command: str) -> str:
        process = _start([*command, *([f"--clusters={self.cluster}"] if self.cluster else [])])
        answer, complaint = process.communicate()
        if process.returncode != 0:
            raise NoAnswer(complaint.strip())
        return answer


def checked_options(given: Sequence[str]) -> list[str]:
    """Called before the build, so that it is not made in vain."""
    try:
        words = [word for option in given for word in shlex.split(option)]
    except ValueError as error:
        raise HitError(f"--sbatch-option: {error}") from None
    if taken := next(filter(_NOT_THE_USERS.fullmatch, words), None):
        raise HitError(f"--sbatch-option {taken}: hit makes the array and waits for it itself")
    for program in ("sbatch", "squeue", "scancel"):
        if not shutil.which(program):
            hint = "run this on a host that submits jobs; Debian's package is slurm-client"
            raise HitError(f"--slurm needs {program}, which was not found", hint)
    return words


def submit(script: Path, indices: list[int], options: list[str]) -> ArrayJob:
    is_range = len(indices) == indices[-1]
    array = f"1-{indices[-1]}" if is_range else ",".join(map(str, indices))
    sbatch = _start(["sbatch", *_DEFAULTS, *options, "--parsable", f"--array={array}", str(script)])
    try:
        answer, complaint = sbatch.communicate()
    except KeyboardInterrupt:
        # The controller may have the job already.
        with suppress(subprocess.TimeoutExpired, NoAnswer):
            if job := _job_in(sbatch.communicate(timeout=_SECONDS_TO_LEARN_THE_ID)[0]):
                job.cancel()
        sbatch.kill()
        raise
    if job := _job_in(answer):
        return job
    raise HitError(f"sbatch did not take the job:\n{(complaint + answer).strip()}")


def _job_in(answer: str) -> ArrayJob | None:
    # A site's wrapper around sbatch may print more.
    found = re.search(r"^(\d+)(?:;(\S+))?$", answer, re.MULTILINE)
    return ArrayJob(found[1], found[2] or "") if found else None


def _start(command: list[str]) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        command,
        env={name: value for name, value in os.environ.items() if not name.startswith(_FILTERS)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,  # Ctrl-C must not cut a submission or a cancellation short.
    )

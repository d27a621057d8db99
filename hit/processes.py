"""Starts tools so that none of their processes outlives us."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hit.errors import HitError

_PR_SET_PDEATHSIG = 1
# These would tie a tool to the `make` or `ctest` that started us.
_OF_OUR_CALLER = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "DESTDIR", "NINJA_STATUS", "CTEST_")


def available_cores() -> int:
    return len(os.sched_getaffinity(0))


def discard_output() -> None:
    """For when the reader of our output has gone, as `head` does."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def environment_for_tools() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith(_OF_OUR_CALLER)}


def _tie_to_us() -> Callable[[], object]:
    import ctypes  # It is slow to import, and an unchanged run never gets here.

    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@contextmanager
def started(
    command: Sequence[str | Path],
    variables: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    *,
    watches_us: bool = False,
) -> Iterator["subprocess.Popen[str]"]:
    """Its stdout carries stderr too. Leaving the block early ends its whole process group.

    A program that `watches_us` ends by itself when we die, which spares a costly fork of Python.
    """
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**environment_for_tools(), **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
            preexec_fn=None if watches_us else _tie_to_us(),
        )
    except OSError as error:
        hint = "install it; 'hit doctor' names the packages that are missing"
        raise HitError(f"cannot start {command[0]}: {error.strerror}", hint) from None
    try:
        yield process
    finally:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            # A process that is stuck in a GPU driver cannot be ended.
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=15)


def output_of(
    command: Sequence[str | Path],
    variables: Mapping[str, str] | None = None,
    timeout: float = 60,
    cwd: Path | None = None,
    *,
    watches_us: bool = False,
) -> tuple[bool, str]:
    """Whether the command succeeded in time, and what it printed."""
    with started(command, variables, cwd, watches_us=watches_us) as process:
        try:
            output = process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            return False, f"no answer within {timeout:g} s"
    return process.returncode == 0, output.strip("\n")

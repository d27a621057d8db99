"""Spells a run's command line again, to rerun one test or to start one shard."""

import argparse
import re
import shlex
import sys
from dataclasses import dataclass

from hit import resources
from hit.generate.ctest import DEFAULT_TIMEOUT
from hit.slurm.array import ShardCommand


@dataclass(frozen=True)
class Invocation:
    operands: list[str]
    """The command, and what says which tree and which build folder."""
    platform: str
    arguments: argparse.Namespace

    def rerun_command(self, name: str) -> str:
        given = self.arguments
        pattern = re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", name)
        words = ["--build-only"] * given.build_only
        if given.slurm:  # This host may have no GPU.
            words += ["--slurm", "1", *(f"--sbatch-option={each}" for each in given.sbatch_option)]
        words += ["-R", f"^{pattern}$", "-v"]
        return shlex.join([*_program(), *self._settings(), *words, *self._test_arguments()])

    def shard_command(self) -> ShardCommand:
        """Selects and judges as this run does, without building."""
        given = self.arguments
        words = _changed(
            ("-R", given.include and given.include.pattern, None),
            ("-E", given.exclude and given.exclude.pattern, None),
            ("--jobs-per-gpu", given.jobs_per_gpu, 1),
            ("--repeat", given.repeat, 1),
            ("--retries", given.retries, 0),
            *(("-L", label, None) for label in given.labels),
        )
        words += ["--fail-fast"] * given.fail_fast + ["--rerun-failed"] * given.rerun_failed
        start = [sys.executable, _program()[-1], *self._settings(), *words, "--no-build"]
        return ShardCommand(start, self._test_arguments())

    def _settings(self) -> list[str]:
        given = self.arguments
        settings = _changed(
            ("--arch", given.arch, ""),
            ("--devices", ",".join(map(str, given.devices)), ""),
            ("--sanitize", given.sanitize, None),
            ("--gpus-per-test", given.gpus_per_test, 1),
            ("--timeout", f"{given.timeout:g}", f"{DEFAULT_TIMEOUT:g}"),
            ("--launcher", shlex.join(given.launcher), ""),
            *(("--known-failures", path, None) for path in given.known_failures),
        )
        return [*self.operands, "--platform", self.platform, *settings]

    def _test_arguments(self) -> list[str]:
        return ["--", *self.arguments.test_arguments] if self.arguments.test_arguments else []


def _program() -> list[str]:
    is_module = sys.argv[0].endswith("__main__.py")
    return [sys.executable, str(resources.ROOT / "bin/hit")] if is_module else sys.argv[:1]


def _changed(*settings: tuple[str, object, object]) -> list[str]:
    words = []
    for flag, value, default in settings:
        if value != default:
            # Joined to its flag, a value that starts with a dash is no option.
            words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return words

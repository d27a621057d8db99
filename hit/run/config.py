"""The options of a run, each defined once: for the parser, and for spelling it out again."""

# `_option` makes a field.
# ruff: noqa: RUF009

import argparse
import os
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hit import resources
from hit.files import absolute
from hit.plan.request import DEFAULT_LABEL
from hit.platforms.machine import PLATFORM_CHOICES, Wishes
from hit.run import option_values as values

DEFAULT_TIMEOUT = 300.0
REPORTS = ("json", "junit", "html")
_RUNNING = "building and running"


class Option(NamedTuple):
    """A row of the table of options."""

    flags: list[str]
    group: str
    settings: dict[str, Any]
    """For argparse."""
    spell: Callable[[Any], str]
    key: str
    """Its name in hit.toml, if that is not its field's."""

    @property
    def placeholder(self) -> str:
        """Empty for a switch."""
        return str(self.settings.get("metavar", ""))

    @property
    def takes_a_path(self) -> bool:
        return self.placeholder in ("FILE", "DIR")

    def parse(self, text: str) -> Any:
        """As argparse would."""
        if text not in (choices := self.settings.get("choices", [text])):
            raise argparse.ArgumentTypeError(f"'{text}' is none of {', '.join(choices)}")
        return self.settings.get("type", str)(text)

    @property
    def is_repeated(self) -> bool:
        return self.settings.get("action") == "append"


def _option(
    group: str, usage: str, default: Any, about: str, spell: Callable[[Any], str] = str, **more: Any
) -> Any:
    """`usage` is as in `-R REGEX`. An option without a value is a switch."""
    flags, _, value = usage.partition(" ")
    key = more.pop("key", "")
    settings = {
        "help": about,
        **({"metavar": value} if value else {"action": "store_true", "default": None}),
        **more,
    }
    return field(
        default=default, metadata={"": Option(flags.split("/"), group, settings, spell, key)}
    )


@dataclass(frozen=True)
class RunConfig:
    """All that a command line asks of a run. `words` gives that command line back."""

    command: str = "run"
    operands: tuple[str, ...] = ()
    test_arguments: tuple[str, ...] = ()

    # fmt: off
    label: str = _option("names", "--label NAME", DEFAULT_LABEL, "what test names start with")
    build: str = _option("folder", "-B DIR", "", "build there, not in the cache",
        key="build-dir")
    configuration: str = _option("project", "-C NAME", "", "as for ctest: performance")

    profile: str = _option("settings", "--profile NAME", "", "use that profile of hit.toml")
    no_defaults: bool = _option("settings", "--no-defaults", False,
        "take only the build's settings from hit.toml")
    std: str = _option("settings", "--std STANDARD", "", "for builds that name none, as in c++20",
        type=values.standard)
    include_dirs: tuple[Path, ...] = _option("settings", "-I DIR", (), "look for headers there",
        type=values.folder, action="append", key="I")
    definitions: tuple[str, ...] = _option("settings", "-D NAME[=VALUE]", (), "define a macro",
        type=values.definition, action="append", key="D")

    platform: str = _option("platform", "--platform P", "",
        "amd, nvidia, cpu, or auto for a GPU if one is present", choices=PLATFORM_CHOICES)
    arch: str = _option("machine", "--arch LIST", "",
        "build for these, not for the devices found; on cpu, act as each in turn")
    devices: tuple[int, ...] = _option("machine", "--devices LIST", (), "use only these devices",
        lambda indices: ",".join(map(str, indices)), type=values.device_list)
    sanitize: str | None = _option("machine", "--sanitize LIST", None,
        "fail tests with such bugs: memory, race, init, sync (or all for these), leak",
        type=values.checks)

    include: str | None = _option("selecting", "-R REGEX", None, "only tests whose name matches",
        type=values.regex, key="select")
    exclude: str | None = _option("selecting", "-E REGEX", None, "no tests whose name matches",
        type=values.regex)
    labels: tuple[str, ...] = _option("selecting", "-L LABEL", (), "only this label",
        action="append")
    shard: str = _option("selecting", "--shard I/N", "", "only the I-th of N shares of the tests",
        type=values.shard)

    jobs: int = _option(_RUNNING, "-j N", 0, "build jobs, and tests at once on the CPU device",
        type=values.count)
    jobs_per_gpu: int = _option(_RUNNING, "--jobs-per-gpu N", 1, "tests that share one device",
        type=values.count)
    gpus_per_test: int = _option(_RUNNING, "--gpus-per-test N", 1, "for tests without GPUS",
        type=values.count)
    timeout: float = _option(_RUNNING, "--timeout S", 0, "limit for each test",
        lambda seconds: str(seconds).removesuffix(".0"), type=values.seconds)
    build_only: bool = _option(_RUNNING, "--build-only", False, "build, and run nothing")
    no_build: bool = _option(_RUNNING, "--no-build", False,
        "run what is built, and leave the folder as it is")
    launcher: tuple[str, ...] = _option(_RUNNING, "--launcher CMD", (), "put before each test",
        shlex.join, type=values.command)
    debug: bool = _option(_RUNNING, "--debug", False, "open the one selected test in gdb")
    coverage: Path | None = _option(_RUNNING, "--coverage FILE", None,
        "write LCOV for host and kernel lines, on the CPU device", type=values.output_file)
    suppressions: Path | None = _option(_RUNNING, "--suppressions FILE", None,
        "hide the findings that its rules match, on the CPU device", type=values.input_file)
    bless: bool = _option(_RUNNING, "--bless", False, "rewrite the files of EXPECT_STDOUT")

    known_failures: tuple[Path, ...] = _option("failures", "--known-failures FILE", (),
        "a list of them", type=absolute, action="append")
    rerun_failed: bool = _option("failures", "--rerun-failed", False,
        "only the tests that failed when last run")
    retries: int = _option("failures", "--retries N", 0, "a later pass is flaky",
        type=values.count_from_zero)
    repeat: int = _option("failures", "--repeat N", 1, "each test must pass N times",
        type=values.count)
    fail_fast: bool = _option("failures", "--fail-fast", False, "stop at the first failure")

    slurm: int = _option("many machines", "--slurm N", 0,
        "build here, and run as a job array of N shards", type=values.count)
    sbatch_options: tuple[str, ...] = _option("many machines", "--sbatch-option OPTION", (),
        "passed to sbatch", action="append")

    json: Path | None = _option("reports", "--json FILE", None, "write the results file",
        type=values.output_file)
    junit: Path | None = _option("reports", "--junit FILE", None, "write JUnit XML",
        type=values.output_file)
    html: Path | None = _option("reports", "--html FILE", None, "write one self-contained page",
        type=values.output_file)
    verbose: bool = _option("showing", "-v/--verbose", False, "show each test's output")
    # fmt: on

    @staticmethod
    def of(arguments: argparse.Namespace) -> "RunConfig":
        given = {each.name: getattr(arguments, each.name, None) for each in fields(RunConfig)}
        frozen: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in given.items()}
        return RunConfig(**{name: value for name, value in frozen.items() if value is not None})

    @property
    def wishes(self) -> Wishes:
        launcher = () if self.debug else self.launcher  # gdb runs without it.
        devices, coverage = list(self.devices), bool(self.coverage)
        return Wishes(
            self.platform, self.arch, devices, self.sanitize, launcher, coverage, self.suppressions
        )

    @property
    def runs_tests_here(self) -> bool:
        return not (self.build_only or self.slurm)

    @property
    def reports(self) -> dict[str, Path]:
        return {form: path for form in REPORTS if (path := getattr(self, form))}

    @property
    def written_files(self) -> list[Path]:
        return [*self.reports.values(), *filter(None, [self.coverage])]

    def without(self, *names: str) -> "RunConfig":
        return replace(self, **{name: getattr(RunConfig, name) for name in names})

    def words(self) -> list[str]:
        return [self.command, *self.operands, *self.option_words(), *self.words_for_tests()]

    def words_for_tests(self) -> list[str]:
        return ["--", *self.test_arguments] if self.test_arguments else []

    def option_words(self) -> list[str]:
        words = []
        for name, option in OPTIONS.items():
            value, flag = getattr(self, name), option.flags[0]
            if value is True:
                words.append(flag)
            elif value != getattr(RunConfig, name):
                for text in map(option.spell, value if option.is_repeated else [value]):
                    # Joined to its flag, a value that starts with a dash is no option.
                    words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        return words

    def for_planning(self) -> "RunConfig":
        """Without what a plan cannot depend on. Its request stands for the operands."""
        running = ("jobs", "debug", "retries", "repeat", "fail_fast", "known_failures", "verbose")
        return self.without("operands", "no_build", "no_defaults", "bless", *running, *REPORTS)

    def for_a_slurm_shard(self) -> "RunConfig":
        kept = self.without("slurm", "sbatch_options", "jobs", "verbose", *REPORTS)
        return replace(kept, no_build=True)

    def rerun_command(self, name: str) -> str:
        start, end = self._around_rerun_pattern
        pattern = _SPECIAL_IN_A_PATTERN.sub(lambda found: f"\\{found[0]}", name)
        return f"{start} -R {shlex.quote(f'^{pattern}$')} {end}"

    @cached_property
    def _around_rerun_pattern(self) -> tuple[str, str]:
        selecting = ("include", "exclude", "labels", "shard", "rerun_failed")
        running = ("jobs", "jobs_per_gpu", "no_build", "debug", "retries", "repeat", "fail_fast")
        writing = ("bless", "coverage", *REPORTS)
        kept = self.without(*selecting, *running, *writing, "test_arguments", "verbose")
        kept = replace(
            kept,
            # It may be typed in any folder. The other paths are absolute already.
            operands=tuple(map(os.path.abspath, self.operands)),
            build=self.build and os.path.abspath(self.build),
            slurm=min(self.slurm, 1),  # A submitting host may have no GPU.
        )
        return shlex.join([*program(), *kept.words()]), shlex.join(["-v", *self.words_for_tests()])


OPTIONS: dict[str, Option] = {f.name: f.metadata[""] for f in fields(RunConfig) if f.metadata}
_SPECIAL_IN_A_PATTERN = re.compile(r"[][\\.^$*+?{}|()]")


def add_options(parser: argparse._ActionsContainer, *groups: str) -> None:
    for name, option in OPTIONS.items():
        if option.group in groups:
            parser.add_argument(*option.flags, dest=name, **option.settings)


def program() -> list[str]:
    """The words that start this hit, from any folder."""
    if sys.argv[0].endswith("__main__.py"):
        return [sys.executable, str(resources.ROOT / "bin/hit")]
    return [os.path.abspath(sys.argv[0])]

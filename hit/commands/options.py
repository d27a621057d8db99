"""The options that several commands share."""

import argparse
import math
import os
import re
import shlex
from pathlib import Path

from hit.files import absolute
from hit.generate.ctest import DEFAULT_TIMEOUT, TestOptions
from hit.plan.request import DEFAULT_LABEL
from hit.plan.selection import Filter, Shard
from hit.platforms.machine import PLATFORM_CHOICES, Wishes
from hit.processes import available_cores
from hit.report.shards import parse_shard


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise argparse.ArgumentTypeError(f"bad regular expression '{text}': {error}") from None


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", text) or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds above 0")
    return float(text)


def device_list(text: str) -> list[int]:
    if not re.fullmatch(r"[0-9]+(,[0-9]+)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list like 0,2")
    return [int(index) for index in text.split(",")]


def count_from_zero(text: str) -> int:
    return 0 if text == "0" else count(text)


def shard(text: str) -> Shard:
    if not (parts := parse_shard(text)):
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N, with I from 1 to N")
    return Shard(*parts)


def command(text: str) -> list[str]:
    words = shlex.split(text)
    # Tests run in the build root, but the user typed the program's path here.
    return [os.path.abspath(words[0]), *words[1:]] if words and "/" in words[0] else words


def output_file(text: str) -> Path:
    """Checked now, so that a long run never ends with nowhere to put its results."""
    path = absolute(text)
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write {text}")
    return path


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a test file or a folder of them")
    parser.add_argument("--label", default=DEFAULT_LABEL, help="what test names start with")


def add_platform(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--platform",
        choices=PLATFORM_CHOICES,
        default=os.environ.get("HIT_PLATFORM") or "auto",
        help="auto takes a GPU if one is present, else the CPU device",
    )


def add_machine(parser: argparse.ArgumentParser) -> None:
    add_platform(parser)
    add = parser.add_argument
    add("--arch", default="", metavar="LIST", help="build for these, not for the devices found")
    add("--devices", type=device_list, default=[], metavar="LIST", help="use only these devices")
    add("--sanitize", choices=("memory", "race"), help="fail tests whose kernels have such bugs")


def add_filter(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-R", dest="include", type=regex, metavar="REGEX", help="only tests whose name matches")
    add("-E", dest="exclude", type=regex, metavar="REGEX", help="no tests whose name matches")
    add("-L", dest="labels", action="append", default=[], metavar="LABEL", help="only this label")
    add("--shard", type=shard, metavar="I/N", help="only the I-th of N shares of the tests")


def add_running(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("building and running").add_argument
    add("-j", dest="jobs", type=count, default=available_cores(), metavar="N", help="build jobs")
    add("--jobs-per-gpu", type=count, default=1, metavar="N", help="tests that share one device")
    add("--gpus-per-test", type=count, default=1, metavar="N", help="for tests without GPUS")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="S", help="limit for each test")
    add("--build-only", action="store_true", help="build, and run nothing")
    add("--no-build", action="store_true", help="run what is built, and leave the folder as it is")
    add("--launcher", type=command, default=[], metavar="CMD", help="put before each test")
    add("--debug", action="store_true", help="open the one selected test in gdb")

    add = parser.add_argument_group("failures").add_argument
    add(
        "--known-failures",
        type=absolute,
        action="append",
        default=[],
        metavar="FILE",
        help="a list of them",
    )
    add("--rerun-failed", action="store_true", help="only the tests that failed when last run")
    add("--retries", type=count_from_zero, default=0, metavar="N", help="a later pass is flaky")
    add("--repeat", type=count, default=1, metavar="N", help="each test must pass N times")
    add("--fail-fast", action="store_true", help="stop at the first failure")

    add = parser.add_argument_group("many machines").add_argument
    add("--slurm", type=count, metavar="N", help="build here, and run as a job array of N shards")
    add("--sbatch-option", action="append", default=[], metavar="OPTION", help="passed to sbatch")

    add = parser.add_argument_group("reports").add_argument
    add("--json", type=output_file, metavar="FILE", help="write the results file")
    add("--junit", type=output_file, metavar="FILE", help="write JUnit XML")
    add("--html", type=output_file, metavar="FILE", help="write one self-contained page")
    add("-v", "--verbose", action="store_true", help="show each test's output")


def test_options_of(arguments: argparse.Namespace) -> TestOptions:
    return TestOptions(
        arguments.timeout,
        tuple(arguments.test_arguments),
        tuple(arguments.launcher),
        arguments.jobs_per_gpu,
        arguments.gpus_per_test,
    )


def wishes_of(arguments: argparse.Namespace) -> Wishes:
    launcher = () if arguments.debug else tuple(arguments.launcher)  # gdb runs without it.
    return Wishes(
        arguments.platform, arguments.arch, arguments.devices, arguments.sanitize, launcher
    )


def filter_of(arguments: argparse.Namespace, configuration: str | None = None) -> Filter:
    return Filter(arguments.include, arguments.exclude, tuple(arguments.labels), configuration)

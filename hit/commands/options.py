"""The options that several commands share."""

import argparse
import math
import os
import re

from hit.generate.ctest import DEFAULT_TIMEOUT
from hit.plan.request import DEFAULT_LABEL
from hit.plan.selection import Filter
from hit.platforms.machine import PLATFORM_CHOICES, Wishes
from hit.processes import available_cores


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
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
    add("-L", dest="labels", action="append", metavar="LABEL", help="only tests with this label")


def add_running(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-j", dest="jobs", type=count, default=available_cores(), metavar="N", help="build jobs")
    add("--jobs-per-gpu", type=count, default=1, metavar="N", help="tests that share one device")
    add("--gpus-per-test", type=count, default=1, metavar="N", help="for tests without GPUS")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="S", help="limit for each test")
    add("--build-only", action="store_true", help="build, and run nothing")
    add("--json", metavar="FILE", help="write the results there")
    add("-v", "--verbose", action="store_true", help="show each test's output")


def wishes_of(arguments: argparse.Namespace) -> Wishes:
    return Wishes(arguments.platform, arguments.arch, arguments.devices, arguments.sanitize)


def filter_of(arguments: argparse.Namespace, configuration: str | None = None) -> Filter:
    labels = tuple(arguments.labels or ())
    return Filter(arguments.include, arguments.exclude, labels, configuration)

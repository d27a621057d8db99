"""The options that several commands share. hit/run/config.py defines them."""

import argparse
import os
from dataclasses import replace

from hit.errors import HitError
from hit.files import absolute
from hit.generate.project import ProjectRequest
from hit.report.writing import clear_reports, holds_a_report
from hit.run.config import DEFAULT_TIMEOUT, REPORTS, RunConfig, add_options
from hit.run.option_values import output_file as output_file
from hit.run.option_values import seconds


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operands", nargs="+", metavar="PATH", help="a test file or a folder")
    add_options(parser, "names")


def add_platform(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "platform")
    parser.set_defaults(platform=os.environ.get("HIT_PLATFORM") or "auto")


def add_machine(parser: argparse.ArgumentParser) -> None:
    add_platform(parser)
    add_options(parser, "machine")


def add_running(parser: argparse.ArgumentParser) -> None:
    add_machine(parser)
    add_options(parser, "selecting")
    for title in ("building and running", "failures", "many machines", "reports"):
        add_options(parser.add_argument_group(title), title)
    add_options(parser, "showing")


def with_settings_of(project: ProjectRequest, config: RunConfig) -> RunConfig:
    """What the command line leaves open comes from the project."""
    if prefix := project.settings.get("cpu-prefix"):
        os.environ["HIT_CPU_PREFIX"] = prefix  # The tests need the device of the project's targets.
    return replace(
        config,
        platform=config.platform or project.settings.get("platform", "auto"),
        arch=config.arch or project.settings.get("arch", ""),
        timeout=config.timeout or timeout_of(project),
    )


def timeout_of(project: ProjectRequest) -> float:
    text = project.settings.get("timeout", str(DEFAULT_TIMEOUT))
    try:
        return seconds(text)
    except (ValueError, argparse.ArgumentTypeError):
        raise HitError(f"HIT_TIMEOUT is '{text}'", "give it a number of seconds above 0") from None


def clear_reports_named_in(words: list[str]) -> None:
    """For a command line that is wrong, and so may name a file that is no report."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for form in REPORTS:
        parser.add_argument(f"--{form}", nargs="?", type=absolute)
    paths = vars(parser.parse_known_args(words)[0]).values()
    clear_reports(path for path in paths if path and holds_a_report(path))

"""The options that several commands share. hit/run/config.py defines them."""

import argparse
import os
from dataclasses import replace

from hit.errors import HitError
from hit.files import absolute
from hit.generate.project import ProjectRequest
from hit.plan.request import SettingsChoice
from hit.report.writing import clear_reports, holds_a_report
from hit.run.config import OPTIONS, REPORTS, RunConfig, add_options
from hit.run.option_values import output_file as output_file
from hit.run.option_values import seconds
from hit.settings.options import RunSettings


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operands", nargs="+", metavar="PATH", help="a test file or a folder")
    add_options(parser, "names")


def add_platform(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "platform")
    parser.set_defaults(platform=os.environ.get("HIT_PLATFORM") or "auto")


def add_machine(parser: argparse.ArgumentParser) -> None:
    add_platform(parser)
    add_options(parser, "machine")


def add_settings(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("settings"), "settings")
    if parser.get_default("platform"):
        parser.set_defaults(platform=None)  # A hit.toml may have it.


def add_running(parser: argparse.ArgumentParser) -> None:
    add_machine(parser)
    add_settings(parser)
    add_options(parser, "selecting")
    for title in ("building and running", "failures", "many machines", "reports"):
        add_options(parser.add_argument_group(title), title)
    add_options(parser, "showing")


def settle_paths(arguments: argparse.Namespace) -> tuple[RunConfig, SettingsChoice]:
    """For a command that is given tests by their paths."""
    settings = RunSettings(map(absolute, arguments.operands))
    standing = {"platform": os.getenv("HIT_PLATFORM"), "arch": os.getenv("OFFLOAD_ARCH_STR")}
    config = settings.config_for(arguments, standing)
    return replace(config, platform=config.platform or "auto"), settings.choice_of(config)


def settle_project(
    project: ProjectRequest, arguments: argparse.Namespace | None = None
) -> tuple[RunConfig, SettingsChoice]:
    """Without `arguments`, for plain CTest and for a `check` that has none."""
    if prefix := project.settings.get("cpu-prefix"):
        os.environ["HIT_CPU_PREFIX"] = prefix  # The tests need the device of the project's targets.
    sanitizers = [project.settings.get("sanitize")] if prefix else []
    if arguments is None:
        # The tests must suit the project's targets, which the last `check` may have changed.
        sanitizers[:0] = project.settings.get("checks-in-use", "").split(",")
        names = OPTIONS.keys() - {"label", "build", "no_build", *REPORTS}
        arguments = argparse.Namespace(command="check", **dict.fromkeys(names))
    settings = RunSettings(suite.folder for suite in project.request.suites)
    standing = {name: project.settings.get(name) for name in ("platform", "arch", "profile")}
    standing["sanitize"] = next((each for each in sanitizers if each in ("memory", "race")), None)
    config = settings.config_for(arguments, {**standing, "timeout": _timeout_of(project)})
    return replace(config, platform=config.platform or "auto"), settings.choice_of(config)


def _timeout_of(project: ProjectRequest) -> float | None:
    text = project.settings.get("timeout")
    try:
        return seconds(text) if text else None
    except argparse.ArgumentTypeError:
        raise HitError(f"HIT_TIMEOUT is '{text}'", "give it a number of seconds above 0") from None


def clear_reports_named_in(words: list[str]) -> None:
    """For a command line that is wrong, and so may name a file that is no report."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for form in REPORTS:
        parser.add_argument(f"--{form}", nargs="?", type=absolute)
    paths = vars(parser.parse_known_args(words)[0]).values()
    clear_reports(path for path in paths if path and holds_a_report(path))

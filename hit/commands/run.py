"""Build and run the tests in files or folders."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from hit.commands import options
from hit.commands.series import run_series
from hit.files import absolute
from hit.plan.request import Request, request_for_paths
from hit.platforms.cache import cache_root, digest
from hit.platforms.machine import choose_platform
from hit.platforms.table import PLATFORMS
from hit.report.writing import clear_reports
from hit.run.build import claim_build_folder
from hit.run.config import RunConfig, add_options
from hit.selfbuilt.finding import passed_over, self_built_among


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    add_options(parser, "folder")
    options.add_running(parser)
    parser.epilog = "Arguments after -- go to every test."


def main(arguments: argparse.Namespace) -> int:
    config, settings = options.settle_paths(arguments)
    clear_reports(config.written_files)
    platform, _ = choose_platform(config.platform)
    request = request_for_paths(list(config.operands), config.label, absolute(config.build or "/"))
    request.settings = settings
    request.self_built = self_built_among(map(absolute, config.operands))
    for notice in () if request.self_built else passed_over(map(absolute, config.operands)):
        print(notice, file=sys.stderr)
    if not config.build:
        arch = "" if PLATFORMS[platform].acts_as else config.arch  # Each gets a folder within.
        variant = [arch, config.sanitize, bool(config.coverage), config.profile]
        identity = digest(
            [request.self_built.top if request.self_built else request.suites, *variant]
        )
        request.build_root = cache_root() / "builds" / f"{platform}-{identity}"
    claim_build_folder(request.build_root)

    def prepare(folder: Path, _: RunConfig) -> tuple[Request, None]:
        claim_build_folder(folder)
        return replace(request, build_root=folder), None

    return run_series(request.build_root, config, platform, prepare)

"""Build and run the tests in files or folders."""

import argparse

from hit.commands import options
from hit.commands.execution import execute
from hit.files import absolute
from hit.plan.request import request_for_paths
from hit.platforms.cache import cache_root, digest
from hit.platforms.machine import choose_platform
from hit.report.writing import clear_reports
from hit.run.build import claim_build_folder
from hit.run.config import add_options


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
    if not config.build:
        variant = [config.arch, config.sanitize, bool(config.coverage), config.profile]
        identity = digest([request.suites, *variant])
        request.build_root = cache_root() / "builds" / f"{platform}-{identity}"
    claim_build_folder(request.build_root)
    return execute(request, config, platform)

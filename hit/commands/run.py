"""Build and run the tests in files or folders."""

import argparse

from hit.commands import options
from hit.commands.execution import execute
from hit.commands.invocation import Invocation
from hit.files import absolute
from hit.generate.workspace import Workspace, write_workspace
from hit.plan.request import DEFAULT_LABEL, request_for_paths
from hit.platforms.cache import cache_root, digest
from hit.platforms.machine import choose_platform
from hit.run.build import claim_build_folder, configure_own_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("-B", dest="build", metavar="DIR", help="build there, not in the cache")
    options.add_machine(parser)
    options.add_filter(parser)
    options.add_running(parser)
    parser.epilog = "Arguments after -- go to every test."


def main(arguments: argparse.Namespace) -> int:
    platform, _ = choose_platform(arguments.platform)
    request = request_for_paths(arguments.paths, arguments.label, absolute(arguments.build or "/"))
    operands = ["run", *arguments.paths]
    if arguments.label != DEFAULT_LABEL:
        operands += ["--label", arguments.label]
    if arguments.build:
        operands += ["-B", arguments.build]
    else:
        identity = digest([request.suites, arguments.arch, arguments.sanitize])
        request.build_root = cache_root() / "builds" / f"{platform}-{identity}"
    claim_build_folder(request.build_root)
    invocation = Invocation(operands, platform, arguments)

    def write(workspace: Workspace) -> None:
        write_workspace(workspace, options.test_options_of(arguments))
        configure_own_project(workspace.root)

    return execute(request, options.filter_of(arguments), invocation, write)

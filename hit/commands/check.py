"""Build and run the tests of a configured CMake project, as its `check` target does."""

import argparse
from functools import partial

from hit.commands import options
from hit.commands.configure import project_defaults, write_project_workspace
from hit.commands.execution import execute
from hit.commands.invocation import Invocation
from hit.files import absolute
from hit.generate.project import is_project_build, read_project_request
from hit.platforms.machine import choose_platform
from hit.run.build import configure_again


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("build", metavar="DIR", help="the project's build folder")
    parser.add_argument("-C", dest="configuration", default="", help="as for ctest: performance")
    options.add_machine(parser)
    options.add_filter(parser)
    options.add_running(parser)
    # What isn't given comes from the project's settings.
    parser.set_defaults(platform=None, arch=None, timeout=None)
    parser.epilog = "HIT_ARGS holds further arguments. Those after -- go to every test."


def main(arguments: argparse.Namespace) -> int:
    root = absolute(arguments.build)
    if is_project_build(root) and not arguments.no_build:
        configure_again(root)  # Its CMakeLists.txt may have changed.
    project = read_project_request(root)
    for name, value in project_defaults(project).items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)
    operands = ["check", arguments.build]
    if arguments.configuration:
        operands += ["-C", arguments.configuration]
    platform, _ = choose_platform(arguments.platform)
    wanted = options.filter_of(arguments, arguments.configuration)
    invocation = Invocation(operands, platform, arguments)
    return execute(project.request, wanted, invocation, partial(write_project_workspace, project))

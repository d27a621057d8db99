"""Scan for a CMake project; HIT.cmake calls this once in each configure."""

import argparse
import sys

from hit.commands import options
from hit.errors import HitError
from hit.files import absolute
from hit.generate.ctest import DEFAULT_TIMEOUT, TestOptions
from hit.generate.project import ProjectRequest, read_project_request
from hit.generate.workspace import Workspace, exclusive_use, write_watch_list, write_workspace
from hit.plan.planner import make_plan
from hit.plan.selection import Filter, select_or_explain
from hit.platforms.machine import Wishes, choose_platform, prepare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("build", metavar="DIR", help="the project's build folder")


def project_defaults(project: ProjectRequest) -> dict[str, object]:
    wishes = _wishes(project)
    return {"platform": wishes.platform, "arch": wishes.architectures, "timeout": _timeout(project)}


def write_project_workspace(project: ProjectRequest, workspace: Workspace) -> None:
    """Plain CTest goes by the project's settings, whatever options one `check` was given."""
    write_workspace(workspace, TestOptions(_timeout(project)))


def main(arguments: argparse.Namespace) -> int:
    project = read_project_request(absolute(arguments.build))
    wishes = _wishes(project)
    platform, _ = choose_platform(wishes.platform)
    plan = make_plan(project.request, platform)
    for notice in plan.notices:
        print(notice, file=sys.stderr)
    selection = select_or_explain(plan, Filter())
    machine = prepare(platform, wishes, needs_device=False)
    workspace = Workspace(plan, machine)
    with exclusive_use(workspace.root):
        write_project_workspace(project, workspace)
        write_watch_list(plan)

    for error in plan.errors:
        print(error, file=sys.stderr)
    for note in machine.notes + workspace.steps.adaptation_notes(plan.builds):
        print(f"-- hit: {note}")
    print(f"-- hit: {len(selection.runnable)} tests on {platform} ({machine.describe_devices()})")
    return 0


def _wishes(project: ProjectRequest) -> Wishes:
    return Wishes(project.settings.get("platform", "auto"), project.settings.get("arch", ""))


def _timeout(project: ProjectRequest) -> float:
    text = project.settings.get("timeout", str(DEFAULT_TIMEOUT))
    try:
        return options.seconds(text)
    except (ValueError, argparse.ArgumentTypeError):
        raise HitError(f"HIT_TIMEOUT is '{text}'", "give it a number of seconds above 0") from None

"""Scan for a CMake project; HIT.cmake calls this once in each configure."""

import argparse
import sys
from dataclasses import replace

from hit.commands import options
from hit.files import absolute, exclusive_use
from hit.generate.project import read_project_request
from hit.generate.watching import write_watch_list
from hit.plan.selection import Filter, select_or_explain
from hit.platforms.machine import choose_platform, prepare
from hit.run.agenda import Question
from hit.run.planning import Planning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("build", metavar="DIR", help="the project's build folder")


def main(arguments: argparse.Namespace) -> int:
    project = read_project_request(absolute(arguments.build))
    config, project.request.settings = options.settle_project(project)
    platform, _ = choose_platform(config.platform)
    # A plain `make check` asks this very question, and so need not plan again.
    asked = replace(config, platform=platform)
    planning = Planning(Question(project.request, asked, None, config))
    plan = planning.plan
    selection = select_or_explain(plan, Filter())
    machine = prepare(platform, config.wishes, needs_device=False)
    with exclusive_use(project.request.build_root):
        workspace = planning.write(machine)
        write_watch_list(plan)
        planning.store_for_later()

    for error in plan.errors:
        print(error, file=sys.stderr)
    for note in machine.notes + workspace.steps.adaptation_notes(plan.builds):
        print(f"-- hit: {note}")
    print(f"-- hit: {len(selection.runnable)} tests on {platform} ({machine.describe_devices()})")
    return 0

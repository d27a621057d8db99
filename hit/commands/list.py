"""Print the tests that would run, one name a line. Needs no toolchain."""

import argparse
import sys
from pathlib import Path

from hit.commands import options
from hit.commands.execution import select_or_explain
from hit.errors import HitError
from hit.plan.planner import make_plan
from hit.plan.request import request_for_paths
from hit.platforms.machine import choose_platform


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_platform(parser)
    options.add_filter(parser)


def main(arguments: argparse.Namespace) -> int:
    platform, _ = choose_platform(arguments.platform)
    plan = make_plan(request_for_paths(arguments.paths, arguments.label, Path("/")), platform)
    for error in plan.errors:
        print(error, file=sys.stderr)
    tests = select_or_explain(plan, options.filter_of(arguments)).runnable
    if not tests:
        raise HitError(f"no test would run on {platform}")
    for name in sorted(test.name for test in tests if not test.file.is_malformed):
        print(name)
    return 1 if plan.errors else 0

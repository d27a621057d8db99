"""Print the tests that would run, one name a line. Needs no toolchain."""

import argparse
import sys
from pathlib import Path

from hit.commands import options
from hit.errors import HitError
from hit.files import absolute
from hit.plan.planner import make_plan
from hit.plan.request import request_for_paths
from hit.plan.selection import Shard, labels_of, select_or_explain
from hit.platforms.machine import choose_platform
from hit.run.config import RunConfig, add_options
from hit.run.planning import filter_of, share_for
from hit.scan.cases import Case, Cases
from hit.selfbuilt.case_files import cases_in
from hit.selfbuilt.finding import SelfBuilt, passed_over, self_built_among


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_platform(parser)
    options.add_settings(parser)
    add_options(parser, "selecting")


def main(arguments: argparse.Namespace) -> int:
    config, settings = options.settle_paths(arguments)
    platform, _ = choose_platform(config.platform)
    request = request_for_paths(arguments.operands, config.label, Path("/"))
    if tree := self_built_among(map(absolute, arguments.operands)):
        return _list_self_built(tree, config)
    request.settings = settings
    plan = make_plan(request, platform)
    for diagnostic in (
        *plan.errors,
        *plan.notices,
        *passed_over(map(absolute, arguments.operands)),
    ):
        print(diagnostic, file=sys.stderr)
    selection = select_or_explain(plan, filter_of(config))
    if not selection.runnable:
        raise HitError(f"no test would run on {platform}")
    selection = share_for(config, selection)
    names = (
        name
        for test in selection.runnable
        for name, labels in test.written_cases or [Case(test.name)]
        if not test.file.is_malformed and selection.wanted.admits(name, [*labels_of(test), *labels])
    )
    sys.stdout.writelines(f"{name}\n" for name in sorted(names))
    return 1 if plan.errors else 0


def _list_self_built(tree: SelfBuilt, config: RunConfig) -> int:
    """Only a configure would show which files the tree's CMake leaves out."""
    wanted, suite = filter_of(config), config.label.partition("/")[0]
    names = sorted(
        name
        for file in tree.sources()
        for case in (cases_in(file) or Cases()).written
        if wanted.admits(name := tree.name_of(config.label, file, case.name), [suite, *case.labels])
    )
    if not names:
        raise HitError("no test is selected")
    share = Shard.parse(config.shard).part_of(names) if config.shard else names
    sys.stdout.writelines(f"{name}\n" for name in share)
    return 0

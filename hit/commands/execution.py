"""What `hit run` and `hit check` both do, once they know what to scan."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from hit.commands import options
from hit.commands.invocation import Invocation
from hit.errors import HitError
from hit.generate.steps import TOOLS
from hit.generate.workspace import Workspace, exclusive_use
from hit.plan import known_failures
from hit.plan.planner import make_plan
from hit.plan.request import Request
from hit.plan.selection import Filter, errors_outside, select_or_explain
from hit.platforms.machine import prepare
from hit.processes import discard_output
from hit.report.measurements import with_measurements
from hit.report.results import Run
from hit.report.shards import joined
from hit.report.terminal import Terminal
from hit.report.writing import write_reports
from hit.run import history
from hit.run.debugger import debug
from hit.run.session import Session
from hit.run.trials import DeviceLost, Policy, Trials
from hit.slurm import journal
from hit.slurm.array import ArrayRun
from hit.slurm.client import checked_options


def execute(
    request: Request, wanted: Filter, invocation: Invocation, write: Callable[[Workspace], None]
) -> int:
    """`write` makes the build folder ready for the plan."""
    arguments, platform, root = invocation.arguments, invocation.platform, request.build_root
    _check_usage(arguments, root)
    planned_at = time.time()
    if arguments.rerun_failed:
        wanted = replace(wanted, names=history.failing_tests(root))
        if not wanted.names:
            print("hit: no test is failing, so there is nothing to run again")
            return 0
    plan = make_plan(request, platform)
    for notice in plan.notices:
        print(notice, file=sys.stderr)
    selection = select_or_explain(plan, wanted)
    selection.known = known_failures.load(arguments.known_failures, platform)
    for error in errors_outside(selection, plan):
        print(f"hit: outside the selection: {error}", file=sys.stderr)
    is_all_excluded = not selection.runnable and not selection.loose_builds
    if arguments.shard:
        selection = selection.share_of(arguments.shard)
    tests_here = bool(selection.runnable) and not arguments.build_only and not arguments.slurm
    machine = prepare(platform, options.wishes_of(arguments), needs_device=tests_here)
    if arguments.slurm and platform == "cpu" and arguments.platform == "auto":
        machine.notes.append("this host has no GPU; for the nodes', give --platform and --arch")

    # Shards that build nothing only read the folder, and so can share it.
    with nullcontext() if arguments.no_build else exclusive_use(root):
        workspace = Workspace(plan, machine)
        if not arguments.no_build:
            write(workspace)
        terminal = Terminal(sys.stdout, arguments.verbose)
        session = Session(workspace, selection, terminal, invocation.rerun_command)
        run, status = _carry_out(session, invocation, planned_at)
        if not arguments.no_build:
            history.remember(root, run)
    write_reports([run], {}, json=arguments.json, junit=arguments.junit, html=arguments.html)
    terminal.summary(run)
    if is_all_excluded:
        raise HitError(f"every selected test is excluded on {platform}")
    if not (run.tests or run.built or run.not_run or arguments.shard or run.stopped_because):
        raise HitError("no test is selected")
    return status


def _check_usage(arguments: argparse.Namespace, root: Path) -> None:
    if arguments.no_build and not (root / TOOLS).exists():
        raise HitError(f"--no-build: nothing is built in {root}", "run with --build-only first")
    # A submitting host may lack what the nodes have.
    runs_here = not arguments.slurm and not arguments.build_only
    if runs_here and arguments.launcher and not shutil.which(arguments.launcher[0]):
        raise HitError(f"--launcher: {arguments.launcher[0]} was not found, or is no program")
    if arguments.slurm:
        for name in ("shard", "debug", "build_only"):
            if getattr(arguments, name):
                raise HitError(f"--slurm and --{name.replace('_', '-')} don't go together")
        checked_options(arguments.sbatch_option)
    elif arguments.sbatch_option:
        raise HitError("--sbatch-option needs --slurm N")


def _carry_out(session: Session, invocation: Invocation, planned_at: float) -> tuple[Run, int]:
    arguments = invocation.arguments
    shard = str(arguments.shard or "")
    if path := os.environ.pop(journal.VARIABLE, None):
        session.listeners.append(partial(journal.Journal(Path(path)).append, shard=shard))
    array = arguments.slurm and ArrayRun(session, arguments.slurm, fail_fast=arguments.fail_fast)
    stopped_because, status, start = "", 0, None
    try:
        if not arguments.no_build:
            session.build(arguments.jobs)
        session.collect_builds(build_only=arguments.build_only)
        start = time.monotonic()
        if arguments.fail_fast and session.has_failed:
            pass
        elif array:
            array.run(invocation.shard_command(), checked_options(arguments.sbatch_option))
        else:
            _test_here(session, arguments, planned_at)
    except KeyboardInterrupt:
        stopped_because, status = "interrupted", 128 + signal.SIGINT
    except BrokenPipeError:
        discard_output()
        stopped_because, status = "its output was closed", 128 + signal.SIGPIPE
    except DeviceLost as error:
        stopped_because, status = str(error), 2
    run = with_measurements(session.results(), session.terminal.note)
    if array:
        run.device = array.device or run.device
        stopped_because = joined([stopped_because, array.stopped_because])
    run.test_seconds = time.monotonic() - start if start else 0
    run.shard = shard
    run.stopped_because = stopped_because or ("--fail-fast" if run.not_run else "")
    return run, status or int(run.has_failed)


def _test_here(session: Session, arguments: argparse.Namespace, planned_at: float) -> None:
    workspace, test_options = session.workspace, options.test_options_of(arguments)
    if arguments.debug:
        debug(session.tests, workspace, test_options)
    policy = Policy(arguments.jobs, arguments.repeat, arguments.retries, arguments.fail_fast)
    own_folder = nullcontext(workspace.root / ".hit/run")
    with tempfile.TemporaryDirectory(prefix="hit-") if arguments.no_build else own_folder as folder:
        terminal, report = session.terminal, session.report_test
        trials = Trials(workspace, test_options, policy, Path(folder), planned_at, terminal, report)
        trials.run(session.tests)

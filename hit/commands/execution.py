"""What `hit run` and `hit check` both do, once they know what to scan."""

import json
import signal
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path

from hit.commands import options
from hit.commands.invocation import Invocation
from hit.errors import HitError
from hit.files import absolute, locked
from hit.generate.workspace import Workspace, write_workspace
from hit.plan import known_failures
from hit.plan.planner import make_plan
from hit.plan.request import Request
from hit.plan.selection import Filter, select_or_explain
from hit.platforms.machine import prepare
from hit.report.measurements import with_measurements
from hit.report.results import Result, Run
from hit.report.terminal import Terminal
from hit.report.writing import write_reports
from hit.run import history
from hit.run.debugger import debug
from hit.run.session import Session
from hit.run.trials import DeviceLost, Policy, Trials


def execute(
    request: Request,
    wanted: Filter,
    invocation: Invocation,
    configure: Callable[[Path], None] | None = None,
) -> int:
    arguments, platform, root = invocation.arguments, invocation.platform, request.build_root
    planned_at = time.time()
    if arguments.rerun_failed:
        wanted = replace(wanted, names=history.failing_tests(root))
        if not wanted.names:
            print("hit: no test is failing, so there is nothing to run again")
            return 0
    plan = make_plan(request, platform)
    selection = select_or_explain(plan, wanted)
    selection.known = known_failures.load(map(absolute, arguments.known_failures), platform)
    is_all_excluded = not selection.runnable and not selection.loose_builds
    if arguments.shard:
        selection = selection.share_of(arguments.shard)
    tests_here = bool(selection.runnable) and not arguments.build_only and not arguments.slurm
    machine = prepare(platform, options.wishes_of(arguments), needs_device=tests_here)

    # Shards that build nothing only read the folder, and so can share it.
    with nullcontext() if arguments.no_build else locked(root / ".hit/lock", f"using {root}"):
        workspace = Workspace(plan, machine)
        if not arguments.no_build:
            write_workspace(workspace, options.test_options_of(arguments))
            if configure:
                configure(root)
        terminal = Terminal(sys.stdout, arguments.verbose)
        session = Session(workspace, selection, terminal, invocation.rerun_command)
        run, status = _carry_out(session, invocation, planned_at)
        if not arguments.no_build:
            history.remember(root, run)
    write_reports(run, json=arguments.json, junit=arguments.junit, html=arguments.html)
    terminal.summary(run)
    if is_all_excluded:
        raise HitError(f"every selected test is excluded on {platform}")
    if not (run.tests or run.built or run.not_run or arguments.shard or run.stopped_because):
        raise HitError("no test is selected")
    return status


def _carry_out(session: Session, invocation: Invocation, planned_at: float) -> tuple[Run, int]:
    arguments = invocation.arguments
    if arguments.no_build and arguments.json:
        session.listeners.append(lambda result: _append(result, f"{arguments.json}.partial"))
    stopped_because, status, start = "", 0, None
    try:
        if not arguments.no_build:
            session.build(arguments.jobs)
        session.collect_builds(build_only=arguments.build_only)
        start = time.monotonic()
        if not (arguments.fail_fast and session.has_failed):
            _test(session, invocation, planned_at)
    except KeyboardInterrupt:
        stopped_because, status = "interrupted", 128 + signal.SIGINT
    except DeviceLost as error:
        stopped_because, status = str(error), 2
    run = with_measurements(session.results())
    run.test_seconds = time.monotonic() - start if start else 0
    run.shard = str(arguments.shard or "")
    run.stopped_because = stopped_because or ("--fail-fast" if run.not_run else "")
    return run, status or int(bool(run.failures))


def _test(session: Session, invocation: Invocation, planned_at: float) -> None:
    arguments, workspace = invocation.arguments, session.workspace
    test_options = options.test_options_of(arguments)
    if arguments.debug:
        debug(session.tests, workspace, test_options)
    suffix = f"-{arguments.shard.number}" if arguments.no_build and arguments.shard else ""
    Trials(
        workspace,
        test_options,
        Policy(arguments.jobs, arguments.repeat, arguments.retries, arguments.fail_fast),
        workspace.root / f".hit/run{suffix}",
        planned_at,
        session.terminal,
        session.report_test,
    ).run(session.tests)


def _append(result: Result, path: str) -> None:
    with open(path, "a", encoding="utf-8") as file:
        file.write(json.dumps(asdict(result)) + "\n")

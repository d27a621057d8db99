"""What `hit run` and `hit check` both do, once they know what to scan."""

import argparse
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from hit.commands import options
from hit.errors import HitError
from hit.files import absolute, locked
from hit.generate.ctest import DEFAULT_TIMEOUT, TestOptions
from hit.generate.workspace import write_workspace
from hit.plan.model import Plan
from hit.plan.planner import make_plan
from hit.plan.request import Request
from hit.plan.selection import Filter, Selection, select
from hit.platforms.machine import prepare
from hit.report.results import write_json
from hit.report.terminal import Terminal
from hit.run.session import DeviceLost, RunOptions, Session

INTERRUPTED = 130


def select_or_explain(plan: Plan, wanted: Filter) -> Selection:
    selection = select(plan, wanted)
    if selection.tests or selection.loose_builds:
        return selection
    if select(plan, Filter(configuration=wanted.configuration)).tests:
        raise HitError("no test is selected", "'hit list' shows the names that -R and -E match")
    places = ", ".join(str(suite.folder) for suite in plan.request.suites)
    kind = f"{wanted.configuration} " if wanted.configuration else ""
    raise HitError(
        f"no {kind}tests found in {places}",
        "a test has a HIT_START block; a file without one runs if you name the file itself",
    )


def execute(
    request: Request,
    platform: str,
    wanted: Filter,
    arguments: argparse.Namespace,
    invocation: list[str],
    configure: Callable[[Path], None] | None = None,
) -> int:
    """`invocation` is the command and its operands, for the rerun commands."""
    plan = make_plan(request, platform)
    selection = select_or_explain(plan, wanted)
    will_test = bool(selection.runnable) and not arguments.build_only
    machine = prepare(platform, options.wishes_of(arguments), needs_device=will_test)
    test_options = TestOptions(
        arguments.timeout,
        tuple(arguments.test_arguments),
        arguments.jobs_per_gpu,
        arguments.gpus_per_test,
    )
    rerun = _rerun_command(invocation, platform, arguments)
    run_options = RunOptions(test_options, arguments.jobs, arguments.build_only, rerun)
    terminal = Terminal(sys.stdout, arguments.verbose)

    with locked(request.build_root / ".hit/lock", busy_with=f"using {request.build_root}"):
        workspace = write_workspace(plan, machine, test_options)
        if configure:
            configure(request.build_root)
        session = Session(workspace, selection, run_options, terminal)
        try:
            session.carry_out()
            status = 1 if session.run.failures else 0
        except KeyboardInterrupt:
            session.run.stopped_because, status = "interrupted", INTERRUPTED
        except DeviceLost as error:
            session.run.stopped_because, status = str(error), 2
    terminal.summary(session.run)
    if arguments.json:
        write_json(session.run, absolute(arguments.json))
    if not selection.runnable and not selection.loose_builds:
        raise HitError(f"every selected test is excluded on {platform}")
    return status


def _rerun_command(
    invocation: list[str], platform: str, arguments: argparse.Namespace
) -> Callable[[str], str]:
    is_module = sys.argv[0].endswith("__main__.py")
    words = [*([sys.executable, "-m", "hit"] if is_module else sys.argv[:1]), *invocation]
    words += ["--platform", platform]
    for flag, value, default in (
        ("--arch", arguments.arch, ""),
        ("--devices", ",".join(map(str, arguments.devices)), ""),
        ("--sanitize", arguments.sanitize, None),
        ("--gpus-per-test", arguments.gpus_per_test, 1),
        ("--timeout", f"{arguments.timeout:g}", f"{DEFAULT_TIMEOUT:g}"),
    ):
        words += [flag, str(value)] if value != default else []
    words += ["--build-only"] if arguments.build_only else []
    tail = ["--", *arguments.test_arguments] if arguments.test_arguments else []

    def command(name: str) -> str:
        pattern = re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", name)
        return shlex.join([*words, "-R", f"^{pattern}$", "-v", *tail])

    return command

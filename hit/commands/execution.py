"""What `hit run` and `hit check` both do, once they know what to scan."""

import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hit.errors import HitError
from hit.files import exclusive_use
from hit.plan.request import Request
from hit.platforms.devices import driver_held_open
from hit.platforms.machine import Machine, Wishes, prepare
from hit.processes import available_cores, discard_output
from hit.report import is_on_github
from hit.report.events import Event, Noted, Progressed, Reporter, RunEnded, RunStarted
from hit.report.measurements import with_measurements
from hit.report.results import Run, Status
from hit.report.shards import joined
from hit.report.tally import Tally
from hit.report.terminal import Terminal
from hit.report.writing import write_report, write_reports
from hit.run.agenda import Agenda, Question, load
from hit.run.build import configure_own_project
from hit.run.config import RunConfig
from hit.run.history import History
from hit.run.runner import DeviceLost, FailedFast, Runner
from hit.slurm import JOURNAL_VARIABLE

if TYPE_CHECKING:
    from hit.plan.known_failures import KnownFailures

# A developer waits for each import, so what only some runs need is imported where it is used.


def execute(
    request: Request, given: RunConfig, platform: str, for_ctest: RunConfig | None = None
) -> int:
    """`for_ctest` is given for a user's CMake project."""
    config, root = replace(given, platform=platform), request.build_root
    _check_usage(config, root)
    names = History(root).failing_tests() if config.rerun_failed else None
    if config.rerun_failed and not names:
        print("hit: no test is failing, so there is nothing to run again")
        return 0
    with ExitStack() as held:
        question = Question(request, config, names, for_ctest)
        agenda, machine = _agenda_for(question, given.wishes, held)
        if config.slurm and not machine.platform.sign_of_gpu and given.platform == "auto":
            machine.notes.append("this host has no GPU; for the nodes', give --platform and --arch")
        if for_ctest is None and not config.no_build:
            configure_own_project(root)
        if not (config.build_only or config.slurm):
            held.enter_context(driver_held_open(machine.toolchain, machine.devices))
        counts = None
        if config.coverage and not config.build_only:
            from tempfile import TemporaryDirectory

            counts = Path(held.enter_context(TemporaryDirectory(prefix="hit-coverage-")))
            os.environ["HIT_COVERAGE_DIR"] = str(counts)
        return _Execution(agenda, machine, config, counts).exit_status()


def _check_usage(config: RunConfig, root: Path) -> None:
    if config.no_build and not (root / ".hit/tools").exists():
        raise HitError(f"--no-build: nothing is built in {root}", "run with --build-only first")
    # A submitting host may lack what the nodes have.
    runs_here = not config.slurm and not config.build_only
    if runs_here and config.launcher and not shutil.which(config.launcher[0]):
        raise HitError(f"--launcher: {config.launcher[0]} was not found, or is no program")
    if config.debug and config.build_only:
        raise HitError("--debug and --build-only don't go together")
    if config.debug and config.coverage:
        raise HitError("--debug and --coverage don't go together")
    for name in ("debug", "build_only", "slurm") if config.bless else ():
        if getattr(config, name):
            raise HitError(f"--bless and --{name.replace('_', '-')} don't go together")
    if config.slurm:
        from hit.slurm.client import checked_options

        for name in ("shard", "debug", "build_only", "coverage"):
            if getattr(config, name):
                raise HitError(f"--slurm and --{name.replace('_', '-')} don't go together")
        checked_options(config.sbatch_options)
    elif config.sbatch_options:
        raise HitError("--sbatch-option needs --slurm N")


def _agenda_for(question: Question, wishes: Wishes, held: ExitStack) -> tuple[Agenda, Machine]:
    """Plans only if the stored agenda is outdated. The folder's lock is left in `held`."""

    @cache
    def machine_for(needs_device: bool) -> Machine:
        return prepare(question.config.platform, wishes, needs_device=needs_device)

    @cache
    def lock() -> None:
        # Shards that build nothing only read the folder, and so can share it.
        if not question.config.no_build:
            held.enter_context(exclusive_use(question.request.build_root))

    if stored := load(question):
        lock()
        if stored.observation.is_unchanged():
            machine = machine_for(stored.agenda.needs_device)
            if stored.machine == repr(machine):
                sys.stderr.writelines(f"{warning}\n" for warning in stored.agenda.warnings)
                return stored.agenda, machine
    del stored

    from hit.run.planning import Planning

    planning = Planning(question)
    planning.show_notices()
    machine = machine_for(planning.select())
    lock()
    planning.write(machine)
    return planning.finish(), machine


class _Execution:
    """One run with its reporters, from its agenda to its reports."""

    def __init__(
        self, agenda: Agenda, machine: Machine, config: RunConfig, counts: Path | None
    ) -> None:
        """`counts` is the folder in which tests save their coverage."""
        self._agenda, self._machine, self._config, self._counts = agenda, machine, config, counts
        self._run = Run(
            config.platform,
            machine.describe_devices(),
            machine.toolchain.description,
            config.shard,
            agenda.test_list,
            build_only=config.build_only or not (agenda.has_tests or agenda.is_all_excluded),
            notes=machine.notes + agenda.notes,
            tests=agenda.excluded,
        )
        self._tally, self._history = Tally(self._run), History(agenda.root)
        self._reporters: list[Reporter] = [self._tally]
        if not config.no_build:
            self._reporters.append(self._history)
        self._is_slurm_shard = JOURNAL_VARIABLE in os.environ
        if path := os.environ.pop(JOURNAL_VARIABLE, None):
            from hit.slurm.journal import JournalWriter

            self._reporters.append(JournalWriter(Path(path), config.shard))
        # Those that print come last, since their reader may leave.
        self._reporters.append(Terminal(sys.stdout, config.verbose))
        if is_on_github() and not path:  # The submitting host speaks for a Slurm shard.
            from hit.report.github import GitHub

            self._reporters.append(GitHub(sys.stdout))
        self._amend: Callable[[Run], None] = lambda _: None

    def exit_status(self) -> int:
        known = self._known_failures()
        stopped_because, status, error = "", 0, None
        try:
            self._emit(RunStarted(self._run))
            self._carry_out(known)
        except FailedFast:
            pass
        except KeyboardInterrupt:
            stopped_because, status = "interrupted", 128 + signal.SIGINT
        except BrokenPipeError:
            discard_output()
            stopped_because, status = "its output was closed", 128 + signal.SIGPIPE
        except DeviceLost as loss:
            stopped_because, status = str(loss), 2
        except (HitError, OSError) as raised:
            error = raised

        run = with_measurements(self._tally.results(), lambda note: self._emit(Noted(note)))
        self._amend(run)
        error = error or (None if stopped_because else self._lack_of_tests(run))
        reasons = [stopped_because, str(error or "").partition("\n")[0], run.stopped_because]
        run.stopped_because = joined(reasons) or ("--fail-fast" if run.not_run else "")
        try:
            are_written = write_reports([run], {}, self._config.reports)
            totals = "" if status or error else self._write_coverage()
            are_written &= totals is not None
            self._emit(RunEnded(run, totals or ""))
        finally:
            if not self._config.no_build:
                self._history.remember(run)
        if error:
            raise error
        return status or (int(run.has_failed) if are_written else 2)

    def _write_coverage(self) -> str | None:
        """Returns the totals, or None after an error, which must not cost the run its summary."""
        if not (self._counts and self._config.coverage):
            return ""
        from hit.report.coverage import Coverage

        try:
            coverage = Coverage(self._counts, self._machine.toolchain.hipcc)
        except (HitError, OSError) as error:
            print(f"hit: error: {error}", file=sys.stderr)
            return None
        is_written = write_report("coverage", self._config.coverage, os.fsencode(coverage.lcov()))
        return coverage.totals() if is_written else None

    def _emit(self, event: Event) -> None:
        for reporter in self._reporters:
            reporter(event)

    def _known_failures(self) -> "KnownFailures | None":
        if not self._config.known_failures:
            return None
        from hit.plan import known_failures

        return known_failures.load(self._config.known_failures, self._config.platform)

    def _carry_out(self, known: "KnownFailures | None") -> None:
        agenda, config, others = self._agenda, self._config, None
        if agenda.other_tests and not self._is_slurm_shard:
            from hit.run.other_tests import OtherTests

            others = OtherTests(agenda.root, self._machine, config, known, self._emit)
            others.prepare(agenda.other_tests)
        if agenda.consumers and not config.no_build:
            from hit.generate.consumers import build_consumers

            self._emit(Progressed("building the project's targets", is_build=True))
            build_consumers(agenda.root, agenda.consumers, config.jobs or available_cores())
        self._run_ours(
            Runner(agenda, self._machine, config, known, self._history.seconds, self._emit)
        )
        if others:
            others.run()

    def _run_ours(self, runner: Runner) -> None:
        if self._config.slurm:
            from hit.slurm.array import ArrayRun

            array = ArrayRun(self._agenda, self._config, self._emit)
            self._amend = array.amend
            array.run(runner.run(holds=lambda job: not job.only_builds))
        elif self._config.debug:
            from hit.run.debugger import debug

            if jobs := runner.run(holds=lambda job: bool(job.command)):
                debug(jobs, self._agenda, self._machine)
        else:
            runner.run()

    def _lack_of_tests(self, run: Run) -> HitError | None:
        has_verdicts = any(result.status is not Status.EXCLUDED for result in run.tests)
        if self._agenda.is_all_excluded and not has_verdicts:
            return HitError(f"every selected test is excluded on {run.platform}")
        is_empty = not (run.tests or run.not_run or run.shard or run.stopped_because)
        is_empty &= not (self._config.build_only and self._agenda.other_tests and run.built)
        if is_empty and not any(job.only_builds for job in self._agenda.jobs):
            return HitError("no test is selected")
        return None

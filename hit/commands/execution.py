"""One run, from what to scan to its results."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hit.errors import HitError
from hit.files import exclusive_use
from hit.plan.request import Request
from hit.platforms.devices import driver_held_open
from hit.platforms.machine import Machine, Wishes, prepare
from hit.processes import available_cores, discard_output
from hit.report.events import Event, Noted, Progressed, Reporter, RunStarted
from hit.report.measurements import with_measurements
from hit.report.results import Run, Status
from hit.report.shards import joined
from hit.report.tally import Tally
from hit.run.agenda import Agenda, Question, load
from hit.run.build import configure_own_project
from hit.run.config import RunConfig
from hit.run.history import History
from hit.run.runner import DeviceLost, FailedFast, Runner
from hit.slurm import JOURNAL_VARIABLE

if TYPE_CHECKING:
    from hit.plan.known_failures import KnownFailures
    from hit.selfbuilt.run import SelfBuiltRun

# A developer waits for each import, so what only some runs need is imported where it is used.


class Ending(NamedTuple):
    """A run's results, and what cut it short."""

    run: Run
    hipcc: Path | None = None
    """None if the run never started."""
    status: int = 0
    """If it isn't 0, hit must exit with it."""
    error: Exception | None = None


def execute(
    request: Request,
    given: RunConfig,
    platform: str,
    for_ctest: RunConfig | None,
    names: frozenset[str] | None,
    printers: Sequence[Reporter],
) -> Ending:
    """`for_ctest` is given for a user's CMake project, and `names` under --rerun-failed."""
    config = replace(given, platform=platform)
    with ExitStack() as held:
        question = Question(request, config, names, for_ctest)
        own_build = None
        if request.self_built:
            from hit.selfbuilt.run import SelfBuiltRun

            machine = prepare(platform, given.wishes, needs_device=config.runs_tests_here)
            _lock(question, held)
            own_build = SelfBuiltRun(request.self_built, question, machine)
            agenda = own_build.agenda
        else:
            agenda, machine = _agenda_for(question, given.wishes, held)
        if config.slurm and not machine.platform.sign_of_gpu and given.platform == "auto":
            machine.notes.append("this host has no GPU; for the nodes', give --platform and --arch")
        if for_ctest is None and not (config.no_build or own_build):
            configure_own_project(request.build_root)
        if config.runs_tests_here:
            held.enter_context(driver_held_open(machine.toolchain, machine.devices))
        return _Execution(agenda, machine, config, printers).ending(own_build)


def _lock(question: Question, held: ExitStack) -> None:
    # Shards that build nothing only read the folder, and so can share it.
    if not question.config.no_build:
        held.enter_context(exclusive_use(question.request.build_root))


def _agenda_for(question: Question, wishes: Wishes, held: ExitStack) -> tuple[Agenda, Machine]:
    """Plans only if the stored agenda is outdated. The folder's lock is left in `held`."""

    @cache
    def machine_for(needs_device: bool) -> Machine:
        return prepare(question.config.platform, wishes, needs_device=needs_device)

    @cache
    def lock() -> None:
        _lock(question, held)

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
    """One run with its reporters, from its agenda to its results."""

    def __init__(
        self, agenda: Agenda, machine: Machine, config: RunConfig, printers: Sequence[Reporter]
    ) -> None:
        self._agenda, self._machine, self._config = agenda, machine, config
        self._run = Run(
            config.platform,
            machine.describe_devices(),
            machine.toolchain.description,
            config.shard,
            agenda.test_list,
            build_only=config.build_only or not (agenda.has_tests or agenda.is_all_excluded),
            notes=machine.notes + agenda.notes,
            tests=agenda.excluded,
            arch=machine.toolchain.acts_as,
            suppressions=str(config.suppressions or ""),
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
        self._reporters += printers
        self._amend: Callable[[Run], None] = lambda _: None

    def ending(self, own_build: "SelfBuiltRun | None") -> Ending:
        known = self._known_failures()
        stopped_because, status, error = "", 0, None
        try:
            self._emit(RunStarted(self._run))
            if own_build:
                own_build.fill(self._emit)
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
        if not self._config.no_build:
            self._history.remember(run)
        return Ending(run, self._machine.toolchain.hipcc, status, error)

    def _emit(self, event: Event) -> None:
        for reporter in self._reporters:
            reporter(event)

    def _known_failures(self) -> "KnownFailures | None":
        if not self._config.known_failures:
            return None
        from hit.plan import known_failures

        return known_failures.load(self._config.known_failures, *self._run.target)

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
        is_empty &= not (self._config.build_only and run.built)
        if is_empty and not any(job.only_builds for job in self._agenda.jobs):
            return HitError("no test is selected")
        return None

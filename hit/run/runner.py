"""Starts each test as soon as its own program is built and a slot is free, longest first."""

import math
import tempfile
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hit.errors import HitError
from hit.generate.jobs import Demand, Job
from hit.platforms.devices import run_one_kernel
from hit.platforms.machine import Machine
from hit.processes import available_cores
from hit.report.events import (
    Built,
    Noted,
    Progressed,
    Reporter,
    TestJudged,
    TestsFound,
    TestStarted,
)
from hit.report.results import Result, Status
from hit.run.agenda import Agenda
from hit.run.build import BuildEnded, Builder, BuildEvent, Failure, StepStarted
from hit.run.config import RunConfig
from hit.run.full_paths import with_full_paths
from hit.run.launchers import Answer, Launchers
from hit.run.slots import Lease, Slots
from hit.run.trials import Trial
from hit.scan.cases import Case

if TYPE_CHECKING:
    from hit.plan.known_failures import KnownFailures

_TIMEOUTS_BEFORE_A_CHECK = 3
_HARMLESS_SHARE_BESIDE_BUILDS = 0.1
_URGENT, _SOON = -1, 0


class DeviceLost(Exception):
    """The device no longer runs even the simplest kernel."""


class FailedFast(Exception):
    """A verdict has failed the run, under --fail-fast."""


class Runner:
    """Carries out an agenda on this machine, and tells `emit` of all that happens."""

    def __init__(
        self,
        agenda: Agenda,
        machine: Machine,
        config: RunConfig,
        known: "KnownFailures | None",
        last_seconds: Mapping[str, float],
        emit: Reporter,
    ) -> None:
        self._agenda, self._machine, self._config = agenda, machine, config
        self._known, self._last_seconds, self._emit = known, last_seconds, emit
        self._cores = config.jobs or available_cores()
        self._slots: Slots[Trial] = Slots(self._cores, agenda.devices, config.jobs_per_gpu)
        self._launchers: Launchers[tuple[Trial, Lease]] = Launchers(machine.tools, agenda.root)
        self._users: dict[str, list[int]] = defaultdict(list)
        self._builds_awaited: list[int] = []
        for index, job in enumerate(agenda.jobs):
            builds = {*job.needs, *job.may_need}
            self._builds_awaited.append(len(builds))
            for build in builds:
                self._users[build].append(index)
        # A test may use what no test runs in a way that the plan cannot see, so all wait for that.
        self._awaited_by_all = {
            job.needs[0] for job in agenda.jobs if job.only_builds and not config.build_only
        }
        self._builds = sorted(agenda.outputs, key=self._urgency_of_build, reverse=True)
        self._fates: dict[str, Failure | None] = {}
        self._builds_ended_at = math.inf if self._builds else 0.0
        self._has_seen_fresh_builds = self._has_builder_finished = False
        self._timeouts_in_a_row: Counter[tuple[int, ...]] = Counter()
        self._holds: Callable[[Job], bool] = lambda _: False
        self._held: list[Job] = []
        self._for_every_test: list[str] = []
        self._names: set[str] = set()

    @property
    def is_building(self) -> bool:
        return len(self._fates) < len(self._builds)

    def run(self, holds: Callable[[Job], bool] | None = None) -> list[Job]:
        """Returns the jobs that it `holds` back: built and listed, for Slurm or a debugger."""
        agenda, launchers = self._agenda, self._launchers
        self._holds = holds or self._holds
        self._emit(TestsFound([job.name for job in agenda.jobs if not job.only_builds]))
        for index, awaited in enumerate(self._builds_awaited):
            if not awaited:
                self._on_built(index)
        news: deque[BuildEvent] = deque()

        def relay(event: BuildEvent) -> None:
            news.append(event)
            launchers.wake()

        builder = Builder(
            agenda.root,
            self._machine.tools,
            self._builds,
            self._cores,
            relay,
            check_only=self._config.no_build,
            # A device idles while its test waits for a core.
            yields=agenda.needs_device and not self._machine.has_private_devices,
        )
        with self._blessing(), launchers, builder:
            while launchers or not self._has_builder_finished:
                for (trial, lease), answer in launchers.answers():
                    self._slots.release(lease)
                    self._on_answer(trial, lease, self._as_shown(answer))
                while news:
                    self._on_build_event(news.popleft())
                # Fresh builds come first and at once, and the longest test may be of the last.
                if self._has_seen_fresh_builds and not self._awaited_by_all:
                    for trial, lease in self._slots.starts(is_building=self.is_building):
                        self._start(trial, lease)
        return self._held

    def _as_shown(self, answer: Answer) -> Answer:
        return with_full_paths(answer, self._agenda.root) if self._machine.keeps_builds else answer

    @contextmanager
    def _blessing(self) -> Iterator[None]:
        if not self._config.bless:
            yield
            return
        options = (option for job in self._agenda.jobs for option in job.options)
        if not any(option.startswith("--expect-stdout=") for option in options):
            self._emit(Noted("--bless has nothing to write: no selected test has EXPECT_STDOUT"))
        with tempfile.TemporaryDirectory(prefix="hit-") as claims:
            self._for_every_test = [f"--bless={claims}"]
            yield

    def _urgency_of_build(self, build: str) -> tuple[bool, float, int]:
        """A program of many cases or many tests likely keeps a device busy for longest."""
        jobs = [self._agenda.jobs[index] for index in self._users[build]]
        seconds = (math.inf if job.cases else self._last_seconds.get(job.name, 0) for job in jobs)
        return build in self._awaited_by_all, max(seconds, default=0), len(jobs)

    def _on_build_event(self, event: BuildEvent) -> None:
        if isinstance(event, BuildEnded):
            build = self._builds[event.number]
            self._fates[build] = event.failure
            self._awaited_by_all.discard(build)
            if not self.is_building:
                self._builds_ended_at = time.time()
            if not event.failure:
                self._emit(Built(self._agenda.outputs[build]))
            for index in self._users[build]:
                self._builds_awaited[index] -= 1
                if not self._builds_awaited[index]:
                    self._on_built(index)
            return
        self._has_seen_fresh_builds = True
        if isinstance(event, StepStarted):
            count = f"{len(self._fates)}/{len(self._builds)}"
            self._emit(Progressed(f"building [{count}] {event.title}", is_build=True))
        elif event.error:
            raise event.error
        else:
            self._has_builder_finished = True

    def _on_built(self, index: int) -> None:
        job = self._agenda.jobs[index]
        if failure := next(filter(None, (self._fates[build] for build in job.needs)), None):
            kind = "unbuilt" if failure.is_proven else "refused"
            options = (*job.options, f"--{kind}={failure.reason}")
            job = job._replace(options=options, command=(), demand=Demand(), log=failure.log)
        elif job.only_builds:
            return
        if not job.cases:
            self._enqueue(job, index)
        elif job.command:
            self._slots.add(Trial(job, (0, index)), Demand(), (_SOON,))
        else:
            self._enqueue_cases(job, index, job.cases.written)

    def _enqueue_cases(self, job: Job, index: int, found: Sequence[Case]) -> None:
        cases = self._agenda.cases_of(job, found)
        self._emit(TestsFound([case.name for case in cases], instead_of=job.name))
        for case in cases:
            self._enqueue(case, index)

    def _enqueue(self, job: Job, index: int) -> None:
        if job.name in self._names:  # One verdict would take the place of the other.
            raise HitError(f"two tests are named {job.name}", "rename the case or the other test")
        self._names.add(job.name)
        if self._known and (entry := self._known.find(job.name)):
            kind = "hang" if entry.action == "skip" and not job.only_builds else "failure"
            job = job._replace(options=(*job.options, f"--known-{kind}={entry.reason}"))
        if self._holds(job):
            self._held.append(job)
        else:
            trial = Trial(job, (-self._last_seconds.get(job.name, 0), index))
            self._slots.add(trial, trial.demand, (trial.round, *trial.rank))

    def _start(self, trial: Trial, lease: Lease) -> None:
        job = trial.job
        more = [f"--may-need={build}" for build in job.may_need if self._fates[build]]
        more += self._for_every_test
        if lease.devices:
            more.append(f"--devices={','.join(map(str, lease.devices))}")
        self._launchers.start(
            (trial, lease), job.words("--list") if job.cases else job.words(*more)
        )
        if not job.cases:
            self._emit(TestStarted(job.name))

    def _on_answer(self, trial: Trial, lease: Lease, answer: Answer) -> None:
        job = trial.job
        if job.cases:
            self._enqueue_cases(job, trial.rank[1], answer.cases)
            return
        latest = Result(
            job.name,
            answer.status,
            answer.reason,
            answer.seconds,
            answer.output or job.log,
            job.place,
            self._config.rerun_command(job.name),
            answer.started,
            list(lease.devices),
            findings=list(answer.findings),
            suppressed=list(answer.suppressed),
        )
        result = trial.record(latest)
        seconds_beside_builds = self._builds_ended_at - latest.started if latest.started else 0
        is_disturbed = seconds_beside_builds > _HARMLESS_SHARE_BESIDE_BUILDS * latest.seconds
        sequel = trial.plan_next(self._config, ran_beside_builds=is_disturbed)
        self._emit(TestJudged(result, is_final=sequel is None))
        self._watch_for_a_hung_device(latest)
        if sequel:
            self._emit(Noted(f"{job.name} {sequel}"))
            self._slots.add(trial, trial.demand, (_URGENT if self._config.fail_fast else _SOON,))
        elif sequel is not None:
            self._slots.add(trial, trial.demand, (trial.round, *trial.rank))
        elif self._config.fail_fast and result.status.fails_the_run:
            raise FailedFast

    def _watch_for_a_hung_device(self, result: Result) -> None:
        devices = tuple(result.devices)
        if result.status is Status.TIMEOUT:
            self._timeouts_in_a_row[devices] += 1
        elif result.status is Status.PASSED:
            self._timeouts_in_a_row[devices] = 0
        if self._timeouts_in_a_row[devices] == _TIMEOUTS_BEFORE_A_CHECK:
            self._timeouts_in_a_row[devices] = 0
            after = f"after {_TIMEOUTS_BEFORE_A_CHECK} timeouts"
            if problem := run_one_kernel(self._machine.toolchain, self._machine.devices):
                raise DeviceLost(f"{after}, the device no longer answers: {problem}")
            self._emit(Noted(f"{after}, the device still answers"))

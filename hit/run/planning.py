"""Plans a run, fills its build folder, and boils the plan down to an agenda."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from hit.errors import HitError
from hit.generate.compile_database import write_compile_commands
from hit.generate.jobs import Job
from hit.generate.launch import JobWriter, TestOptions
from hit.generate.workspace import Workspace, write_workspace
from hit.plan.planner import make_plan
from hit.plan.selection import Filter, Selection, Shard, errors_outside, select_or_explain
from hit.platforms.cache import digest
from hit.platforms.machine import Machine
from hit.report.results import Result, Status
from hit.run.agenda import Agenda, Question, forget, store
from hit.run.config import DEFAULT_TIMEOUT, RunConfig
from hit.run.observation import Observation

_ONE_NAME = re.compile(r"\^(?:[^][\\.^$*+?{}|()]|\\\W)*\\\.tst\$")


def filter_of(config: RunConfig, names: frozenset[str] | None = None) -> Filter:
    include, exclude = (p if p is None else re.compile(p) for p in (config.include, config.exclude))
    configuration = config.configuration if config.command == "check" else None
    return Filter(include, exclude, config.labels, configuration, names)


def share_for(config: RunConfig, selection: Selection) -> Selection:
    if not config.shard:
        return selection
    return selection.share_of(Shard.parse(config.shard))


def options_for_tests(config: RunConfig) -> TestOptions:
    return TestOptions(
        config.timeout or DEFAULT_TIMEOUT,
        config.test_arguments,
        config.launcher,
        config.jobs_per_gpu,
        config.gpus_per_test,
    )


class Planning:
    """One question's way to its agenda: `select`, `write` and `finish`, in this order."""

    def __init__(self, question: Question) -> None:
        self._question, self._config = question, question.config
        self._observation = Observation(question.request.build_root / ".hit")
        with self._observation.watching():
            self.plan = make_plan(question.request, question.config.platform)
        self._warnings: list[str] = []
        self._is_quiet = False

    def show_notices(self) -> None:
        self._warn(map(str, self.plan.notices))

    def select(self) -> bool:
        """Returns whether the run needs a device."""
        config = self._config
        self._whole = select_or_explain(self.plan, filter_of(config, self._question.names))
        self._selection = share_for(config, self._whole)
        outside = errors_outside(self._whole, self.plan)
        self._warn(f"hit: outside the selection: {error}" for error in outside)
        self._needs_device = bool(self._selection.runnable) and config.runs_tests_here
        return self._needs_device

    def write(self, machine: Machine) -> Workspace:
        for_ctest = options_for_tests(self._question.for_ctest or self._config)
        with self._observation.watching():
            self._workspace = Workspace(self.plan, machine)
            if not self._config.no_build:
                forget(self._workspace.root)
                write_workspace(self._workspace, for_ctest)
        # Unobserved, or each unchanged run would read it.
        if not self._config.no_build:
            write_compile_commands(self._workspace.root, self._workspace.steps.compilations())
        return self._workspace

    def finish(self) -> Agenda:
        workspace, selection, whole = self._workspace, self._selection, self._whole
        steps, wanted = workspace.steps, selection.wanted
        with self._observation.watching():
            writer = workspace.job_writer(options_for_tests(self._config))
            jobs = self._jobs(writer)
        has_cases = any(test.cases for test in whole.runnable)
        names = sorted([each.name for each in whole.tests] + [b.name for b in whole.loose_builds])
        choosing = (self._config.include, self._config.exclude, *self._config.labels)
        outputs = {steps.of_build[b].reference: b.output or b.name for b in selection.builds}
        outputs |= {
            e.reference: e.title for test in selection.runnable for e in steps.gates_of(test)
        }
        has_others = self._may_select_other_tests()
        # Their fixtures tie them together, so the first shard has them all.
        runs_others = has_others and self._config.shard.partition("/")[0] in ("", "1")
        agenda = Agenda(
            workspace.root,
            jobs,
            outputs,
            writer.allotted_devices,
            [
                Result(test.name, Status.EXCLUDED, test.excluded_because, place=str(test.place))
                for test in selection.tests
                if test.excluded_because
            ],
            steps.adaptation_notes(selection.builds),
            self._warnings,
            self._needs_device,
            has_tests=bool(whole.runnable) or has_others,
            is_all_excluded=bool(whole.tests) and not whole.runnable and not whole.loose_builds,
            # The patterns go on to choose among cases, which have no names yet.
            test_list=digest([names, (has_cases or has_others) and choosing]),
            case_filter=wanted if has_cases else None,
            consumers=selection.consumers,
            other_tests=wanted if runs_others else None,
        )
        if not self._config.no_build:
            store(self._question, workspace.machine, self._observation, agenda)
        return agenda

    def store_for_later(self) -> None:
        """For a configure, in place of `select` and `finish`. The run will report any error."""
        self._is_quiet = True
        with suppress(HitError):
            self.select()
            self.finish()

    def _may_select_other_tests(self) -> bool:
        """To run one of ours again, there is no need to build the whole project."""
        is_one_of_ours = self._whole.tests and _ONE_NAME.fullmatch(self._config.include or "")
        is_default = self._whole.wanted.configuration == ""
        return self.plan.request.project.has_other_tests and is_default and not is_one_of_ours

    def _jobs(self, writer: JobWriter) -> list[Job]:
        selection, config = self._selection, self._config
        jobs = [writer.job_for(test) for test in selection.runnable]
        if config.build_only:
            jobs = [
                job._replace(cases=None, only_builds=not test.file.is_malformed)
                for job, test in zip(jobs, selection.runnable, strict=True)
            ]
        if config.slurm:
            shares = {
                test.name: number
                for number in range(1, config.slurm + 1)
                for test in selection.share_of(Shard(number, config.slurm)).tests
            }
            jobs = [job._replace(share=shares[job.name]) for job in jobs]
        for build in selection.loose_builds:
            needs = (writer.steps.of_build[build].reference,)
            jobs.append(Job(build.name, str(build.directive.place), needs, only_builds=True))
        return jobs

    def _warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self._warnings.append(warning)
            if not self._is_quiet:
                print(warning, file=sys.stderr)

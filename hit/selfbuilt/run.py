"""Builds a self-built tree, and makes a job of each case that its programs list."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hit.errors import HitError
from hit.generate.jobs import Job
from hit.generate.launch import ProgramJobs
from hit.generate.workspace import link_tools
from hit.plan.request import BuildSettings
from hit.plan.selection import Shard
from hit.platforms.cache import digest
from hit.platforms.machine import Machine
from hit.processes import available_cores
from hit.report.events import Built, Noted, Progressed, Reporter
from hit.run.agenda import Agenda, Question
from hit.run.planning import filter_of, options_for_tests
from hit.run.reasons import name_of_target, why_unbuilt
from hit.selfbuilt.building import TreeBuild
from hit.selfbuilt.finding import SelfBuilt
from hit.selfbuilt.listing import Listed, ListingFailed, list_cases
from hit.selfbuilt.targets import Target, cases_in, companions_of, programs_for, read_targets
from hit.settings.tables import Settings

_LIST_VARIABLE = "HIP_CATCH_EXCLUDE_FILE"


class SelfBuiltRun:
    """`agenda` has no jobs until `fill` has built the tree."""

    def __init__(self, tree: SelfBuilt, question: Question, machine: Machine) -> None:
        self._tree, self._config, self._machine = tree, question.config, machine
        self._wanted = filter_of(self._config, question.names)
        self._writer = ProgramJobs(machine, options_for_tests(self._config))
        root, config = question.request.build_root, self._config
        self._build = TreeBuild(root, machine.toolchain, _build_settings(question))
        paths = sorted(str(path.relative_to(tree.top)) for path in tree.paths)
        self.agenda = Agenda(
            root,
            jobs=[],
            outputs={},
            devices=self._writer.allotted_devices,
            excluded=[],
            notes=[],
            warnings=[],
            needs_device=not (config.build_only or config.slurm),
            has_tests=True,
            is_all_excluded=False,
            test_list=digest([paths, config.include, config.exclude, config.labels]),
            case_filter=None,
            consumers=[],
            other_tests=None,
        )

    def fill(self, emit: Reporter) -> None:
        config, tree = self._config, self._tree
        if config.no_build:
            emit(Noted("the tree's programs run as they are, stale or not"))
        else:
            emit(Progressed(f"configuring {tree.top}", is_build=True))
            link_tools(self.agenda.root, self._machine)
            self._build.configure(tree.top)
        targets = read_targets(self._build.root)
        programs = programs_for(tree, targets)
        self._account_for_other_files(programs, emit)
        failures = {} if config.no_build else self._build_all(programs, targets, emit)
        jobs = [
            _unbuilt(name_of_target(name), "", name, log)._replace(only_builds=True)
            for name, log in failures.items()
            if all(name != program.name for program in programs)
        ]
        options = self._list_of_disabled_cases(emit)
        found = [
            (program, job)
            for program in programs
            for job in self._jobs_of(program, failures.get(program.name), options)
        ]
        uses = Counter(job.name for _, job in found)
        tests = [
            job._replace(name=f"{job.name.removesuffix('.tst')} ({program.name}).tst")
            if uses[job.name] > 1
            else job
            for program, job in found
        ]
        self.agenda.jobs.extend([*jobs, *self._share_of(tests)])

    def _account_for_other_files(self, programs: list[Target], emit: Reporter) -> None:
        """A tree keeps some files for other platforms, which is no fault unless one was named."""
        built = {source for program in programs for source in program.sources}
        for path in self._tree.paths:
            if not any(source.is_relative_to(path) for source in built):
                where = f"{self._config.platform} as {self._build.architecture}"
                raise HitError(
                    f"the CMake project in {self._tree.top} builds no case of {path} on {where}"
                )
        if others := [
            file for file in self._tree.sources() if file not in built and cases_in(file)
        ]:
            names = ", ".join(file.name for file in others)
            emit(Noted(f"the tree's CMake leaves out these files of cases: {names}"))

    def _build_all(
        self, programs: list[Target], targets: list[Target], emit: Reporter
    ) -> dict[str, str]:
        companions = list(companions_of(programs, self._tree, targets))
        files = {file for program in programs for file in program.case_files}
        left_out = {file for file in files if not self._tree.asks_for(file)}
        jobs = self._config.jobs or available_cores()
        failures = self._build.build(programs, companions, left_out, jobs, emit)
        for name in [*(program.name for program in programs), *companions]:
            if name not in failures:
                emit(Built(name_of_target(name)))
        return failures

    def _list_of_disabled_cases(self, emit: Reporter) -> list[str]:
        """The tree's `main` applies the list, but would ask an installed ROCm which GPU's."""
        files = self._build.root.rglob(f"*_{self._build.architecture}.json")
        lists = [file for file in files if b'"DisabledTests"' in file.read_bytes()]
        if self._config.test_arguments:
            emit(Noted("given arguments, the tree's main may run the cases that it has disabled"))
        if _LIST_VARIABLE in os.environ or len(lists) != 1:
            return []
        return [f"--env={_LIST_VARIABLE}={lists[0]}"]

    def _jobs_of(self, program: Target, failure: str | None, options: list[str]) -> Iterator[Job]:
        assert program.file
        asked = [file for file in program.case_files if self._tree.asks_for(file)]
        lacking = {
            each.source: each.log for each in self._build.stand_ins() if each.source in asked
        }
        listed: list[Listed] = []
        if failure is not None or not program.file.is_file():
            lacking = {file: lacking.get(file) or failure for file in asked}
        elif not self._config.build_only:
            toolchain = self._machine.toolchain
            tags = [label for label in self._config.labels if label != self._suite_label]
            try:
                listed = list_cases(
                    program.file, program.build_folder, toolchain.environment(), tags
                )
            except ListingFailed as error:
                refusal = f"--refused={program.name} could not list its cases"
                name = name_of_target(program.name)
                yield Job(name, "", (), options=(refusal,), log=str(error), only_builds=True)
        for file, log in lacking.items():
            yield from self._jobs_of_unbuilt(file, log)
        for case in listed:
            # A case that a header holds belongs to whichever file includes it.
            if case.file in asked or case.file not in program.sources:
                name = self._tree.name_of(self._config.label, case.file, case.name)
                own = [f"--directory={program.build_folder}", *options]
                own += ["--framework=catch2-own-main", f"--case={case.name}"]
                yield self._writer.job_for_program(
                    name, f"{case.file}:{case.line}", program.file, own
                )

    @property
    def _suite_label(self) -> str:
        return self._config.label.partition("/")[0]

    def _jobs_of_unbuilt(self, file: Path, log: str | None) -> Iterator[Job]:
        """The file itself stands for the cases that its text doesn't name."""
        cases, label = cases_in(file), self._config.label
        assert cases
        for case in cases.written:
            if set(self._config.labels) <= {self._suite_label, *case.labels}:
                yield _unbuilt(
                    self._tree.name_of(label, file, case.name), str(file), file.name, log
                )
        if cases.may_be_more:
            job = _unbuilt(self._tree.name_of(label, file), str(file), file.name, log)
            yield job._replace(only_builds=True)

    def _share_of(self, jobs: list[Job]) -> list[Job]:
        config = self._config
        jobs = sorted(job for job in jobs if self._is_selected(job))
        if config.build_only:
            return [job._replace(only_builds=True) for job in jobs]
        if config.slurm:
            shards = (Shard(number, config.slurm) for number in range(1, config.slurm + 1))
            return [
                job._replace(share=each.number) for each in shards for job in each.part_of(jobs)
            ]
        return Shard.parse(config.shard).part_of(jobs) if config.shard else jobs

    def _is_selected(self, job: Job) -> bool:
        """What didn't build or list may hold any selected case."""
        wanted = replace(self._wanted, labels=())
        if job.name.startswith(name_of_target("")):
            return True
        stem = job.name.removesuffix(".tst")
        return wanted.admits(job.name, []) or (
            job.only_builds and wanted.may_admit_below(f"{stem}/")
        )


def _unbuilt(name: str, place: str, what: str, log: str | None) -> Job:
    if log is None:
        return Job(name, place, (), options=(f"--refused={what} is not built",))
    return Job(name, place, (), options=(f"--unbuilt={why_unbuilt(what, log)}",), log=log)


def _build_settings(question: Question) -> BuildSettings:
    choice = question.request.settings
    settings = choice.given
    if choice.run_file:
        settings = Settings(choice.run_file).build(choice.profile).under(settings)
    if settings.std:
        raise HitError("a standard can't be chosen for a tree that its own CMake builds")
    return settings

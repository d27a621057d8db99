"""Builds a self-built tree, and fills an agenda with its cases."""

import os
from dataclasses import replace

from hit.errors import HitError
from hit.files import absolute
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
from hit.run.history import History
from hit.run.planning import filter_of, options_for_tests
from hit.run.reasons import name_of_target
from hit.selfbuilt.building import TreeBuild
from hit.selfbuilt.case_files import cases_in
from hit.selfbuilt.case_jobs import CaseJobs, unbuilt
from hit.selfbuilt.finding import SelfBuilt, has_block
from hit.selfbuilt.projects import is_listed_by_cmake
from hit.selfbuilt.targets import Target, companions_of, programs_for, read_targets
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
            needs_device=config.runs_tests_here,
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
            self._build.require_same_choices()
            emit(Noted("the tree's programs run as they are, stale or not"))
        else:
            emit(Progressed(f"configuring {tree.top}", is_build=True))
            link_tools(self.agenda.root, self._machine)
            self._build.configure(tree.top)
        targets = read_targets(self._build.root)
        programs = programs_for(tree, targets)
        companions = list(companions_of(programs, tree, targets))
        self._account_for_other_files(programs, emit)
        if not config.no_build:
            files = {file for program in programs for file in program.case_files}
            left_out = {file for file in files if not tree.asks_for(file)}
            cores = config.jobs or available_cores()
            self._build.build(programs, companions, left_out, cores, emit)
        fates = self._build.fates()
        built = {name for name, log in fates.items() if log is None}
        names, wanted = [*(program.name for program in programs), *companions], self._wanted
        # Any case may have been kept from running by a target that failed.
        if wanted.names and not wanted.names.isdisjoint(map(name_of_target, names)):
            wanted = replace(wanted, names=None)
        cases = CaseJobs(tree, self._build, self._writer, config, wanted, self._options(emit))
        failing = History(self.agenda.root).failing_tests() or frozenset()
        mended = failing.intersection(cases.built_files(programs))
        for name in [*map(name_of_target, built.intersection(names)), *mended]:
            emit(Built(name))
        jobs = cases.jobs_of(programs)
        # Any case may use one of these, and find an old copy of it.
        jobs += [
            unbuilt(name_of_target(name), "", name, fates.get(name))
            for name in companions
            if name not in built
        ]
        self.agenda.jobs.extend(self._share_of(sorted(jobs)))

    def _account_for_other_files(self, programs: list[Target], emit: Reporter) -> None:
        """A tree keeps some files for other platforms, which is no fault unless one was named."""
        built = {source for program in programs for source in program.sources}
        for path in self._tree.paths:
            if not any(source.is_relative_to(path) for source in built):
                where = f"{self._config.platform} as {' and '.join(self._gpus())}"
                raise HitError(
                    f"the CMake project in {self._tree.top} builds no case of {path} on {where}"
                )
        others = [file for file in self._tree.sources() if file not in built]
        if names := [file.name for file in others if cases_in(file)]:
            emit(Noted(f"the tree's CMake leaves out these files of cases: {', '.join(names)}"))
        if names := [
            file.name for file in others if has_block(file) and not is_listed_by_cmake(file)
        ]:
            emit(Noted(f"these files' blocks run only if the files are named: {', '.join(names)}"))

    def _gpus(self) -> list[str]:
        """Those that will run the cases, as far as this host knows."""
        toolchain = self._machine.toolchain
        names = [toolchain.acts_as] if toolchain.acts_as else []
        names = names or [device.architecture for device in self._machine.devices]
        return sorted({name.partition(":")[0] for name in names or toolchain.architectures})

    def _options(self, emit: Reporter) -> list[str]:
        """The tree's `main` applies its list of disabled cases, but would ask ROCm for the GPU."""
        if self._config.test_arguments:
            emit(Noted("given arguments, the tree's main may run the cases that it has disabled"))
        if given := os.environ.get(_LIST_VARIABLE):
            # The cases run in another folder, and the tree's `main` ignores a file that it lacks.
            if not os.path.isfile(given):
                raise HitError(f"{_LIST_VARIABLE} names {given}, which is not a file")
            return [f"--env={_LIST_VARIABLE}={absolute(given)}"]
        files = (file for gpu in self._gpus() for file in self._build.root.rglob(f"*_{gpu}.json"))
        lists = [file for file in files if b'"DisabledTests"' in file.read_bytes()]
        return [f"--env={_LIST_VARIABLE}={lists[0]}"] if len(lists) == 1 else []

    def _share_of(self, jobs: list[Job]) -> list[Job]:
        config = self._config
        if config.slurm:
            shards = (Shard(number, config.slurm) for number in range(1, config.slurm + 1))
            return [job._replace(share=s.number) for s in shards for job in s.part_of(jobs)]
        return Shard.parse(config.shard).part_of(jobs) if config.shard else jobs


def _build_settings(question: Question) -> BuildSettings:
    choice = question.request.settings
    settings = choice.given
    if choice.run_file:
        settings = Settings(choice.run_file).build(choice.profile).under(settings)
    if settings.std:
        raise HitError("a standard can't be chosen for a tree that its own CMake builds")
    return settings

"""Makes a job of each selected case of a built tree, also of those that didn't build."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hit.generate.jobs import Job
from hit.generate.launch import ProgramJobs
from hit.plan.selection import Filter
from hit.run.config import RunConfig
from hit.run.reasons import name_of_target, why_unbuilt
from hit.scan.cases import Cases
from hit.selfbuilt.building import TreeBuild
from hit.selfbuilt.case_files import cases_in
from hit.selfbuilt.finding import SelfBuilt
from hit.selfbuilt.listing import ListingFailed, list_cases
from hit.selfbuilt.targets import Target


class _Found(NamedTuple):
    """A job of a program, before any is selected."""

    job: Job
    file: Path | None
    """None if it stands for the whole program."""


class CaseJobs:
    """`options` go to the launcher with each case."""

    def __init__(
        self,
        tree: SelfBuilt,
        build: TreeBuild,
        writer: ProgramJobs,
        config: RunConfig,
        wanted: Filter,
        options: list[str],
    ) -> None:
        self._tree, self._writer, self._config, self._options = tree, writer, config, options
        self._fates, self._stand_ins = build.fates(), build.stand_ins()
        # Only a program knows all of its cases' tags, so it is asked to choose by them.
        self._tags = [tag for tag in wanted.labels if tag != config.label.partition("/")[0]]
        self._wanted = replace(wanted, labels=())

    def jobs_of(self, programs: list[Target]) -> list[Job]:
        found = [(program, *each) for program in programs for each in self._of_program(program)]
        uses = Counter(job.name for _, job, _ in found)
        jobs = []
        for program, job, file in found:
            # Two programs may be built from one file, with other flags.
            name = _in_program(job.name, program) if uses[job.name] > 1 else job.name
            if file is None or self._is_wanted(name, self._names_of(file, program)):
                jobs.append(job._replace(name=name))
        return jobs

    def built_files(self, programs: list[Target]) -> Iterator[str]:
        """The names by which these may have failed to build before."""
        for program in programs:
            unbuilt = self._unbuilt_files(program)
            for file in program.case_files:
                yield from () if file in unbuilt else self._names_of(file, program)

    def _names_of(self, file: Path, program: Target) -> tuple[str, str]:
        """A file that doesn't build stands for the cases that its text doesn't name."""
        name = self._tree.name_of(self._config.label, file)
        return name, _in_program(name, program)

    def _is_wanted(self, name: str, names_of_file: tuple[str, str]) -> bool:
        wanted = self._wanted
        if wanted.names is not None and not wanted.names.isdisjoint(names_of_file):
            wanted = replace(wanted, names=None)
        below = names_of_file[0].removesuffix(".tst") + "/"
        return wanted.admits(name, []) or (name in names_of_file and wanted.may_admit_below(below))

    def _unbuilt_files(self, program: Target) -> dict[Path, str | None]:
        """Each with its log."""
        lacking = {e.source: e.log for e in self._stand_ins if e.program == program.name}
        if self._is_built(program):
            return lacking
        return {f: lacking.get(f) or self._fates.get(program.name) for f in program.case_files}

    def _is_built(self, program: Target) -> bool:
        return self._fates.get(program.name, "") is None

    def _of_program(self, program: Target) -> Iterator[_Found]:
        for file, log in self._unbuilt_files(program).items():
            if self._tree.asks_for(file):
                yield from self._of_unbuilt(file, log)
        if self._is_built(program) and not self._config.build_only:
            yield from self._of_listed(program)

    def _of_listed(self, program: Target) -> Iterator[_Found]:
        assert program.file
        variables = self._writer.machine.toolchain.environment()
        try:
            listed = list_cases(program.file, program.build_folder, variables, self._tags)
        except ListingFailed as error:
            refusal = f"--refused={program.name} could not list its cases"
            job = Job(name_of_target(program.name), "", (), options=(refusal,), log=str(error))
            yield _Found(job, None)
            return
        unasked = {file for file in program.sources if not self._tree.asks_for(file)}
        options = [f"--directory={program.build_folder}", "--framework=catch2-own-main"]
        for name, file, line in listed:
            # A case in a header belongs to whichever file includes it.
            if file not in unasked:
                test = self._tree.name_of(self._config.label, file, name)
                own = [*options, *self._options, f"--case={name}"]
                job = self._writer.job_for_program(test, f"{file}:{line}", program.file, own)
                yield _Found(job, file)

    def _of_unbuilt(self, file: Path, log: str | None) -> Iterator[_Found]:
        cases = cases_in(file) or Cases()
        names = [case.name for case in cases.written if set(self._tags) <= set(case.labels)]
        for case in [*names, ""] if cases.may_be_more or not cases.written else names:
            name = self._tree.name_of(self._config.label, file, case)
            yield _Found(unbuilt(name, str(file), file.name, log), file)


def _in_program(name: str, program: Target) -> str:
    return f"{name.removesuffix('.tst')} ({program.name}).tst"


def unbuilt(name: str, place: str, what: str, log: str | None) -> Job:
    """Without a log, no build was tried, which no known failure covers."""
    if log is None:
        return Job(name, place, (), options=(f"--refused={what} is not built",))
    return Job(name, place, (), options=(f"--unbuilt={why_unbuilt(what, log)}",), log=log)

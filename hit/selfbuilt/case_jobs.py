"""Makes a job of each selected case of a built tree, also of those that didn't build."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hit.generate.jobs import Job
from hit.generate.launch import ProgramJobs
from hit.plan.selection import Filter
from hit.run.config import RunConfig
from hit.run.reasons import name_of_target, why_unbuilt
from hit.scan.cases import Cases
from hit.selfbuilt.building import TreeBuild
from hit.selfbuilt.finding import SelfBuilt
from hit.selfbuilt.listing import ListingFailed, list_cases
from hit.selfbuilt.targets import Target, cases_in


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
        found = [(program, job) for program in programs for job in self._of_program(program)]
        uses = Counter(job.name for _, job in found)
        # Two programs may be built from one file, with other flags.
        return [
            job._replace(name=f"{job.name.removesuffix('.tst')} ({program.name}).tst")
            if uses[job.name] > 1
            else job
            for program, job in found
        ]

    def _of_program(self, program: Target) -> Iterator[Job]:
        asked = [file for file in program.case_files if self._tree.asks_for(file)]
        own_objects = f"/{program.name}.dir/"
        lacking = {e.source: e.log for e in self._stand_ins if own_objects in str(e.object)}
        is_built = self._fates.get(program.name, "") is None
        for file in asked:
            if file in lacking or not is_built:
                yield from self._of_unbuilt(
                    file, lacking.get(file) or self._fates.get(program.name)
                )
        if is_built and not self._config.build_only:
            yield from self._of_listed(program, asked)

    def _of_listed(self, program: Target, asked: list[Path]) -> Iterator[Job]:
        assert program.file
        variables = self._writer.machine.toolchain.environment()
        try:
            listed = list_cases(program.file, program.build_folder, variables, self._tags)
        except ListingFailed as error:
            refusal = f"--refused={program.name} could not list its cases"
            yield Job(name_of_target(program.name), "", (), options=(refusal,), log=str(error))
            return
        unasked = set(program.sources).difference(asked)
        options = [f"--directory={program.build_folder}", "--framework=catch2-own-main"]
        for name, file, line in listed:
            test = self._tree.name_of(self._config.label, file, name)
            # A case in a header belongs to whichever file includes it.
            if file not in unasked and self._wanted.admits(test, []):
                own = [*options, *self._options, f"--case={name}"]
                yield self._writer.job_for_program(test, f"{file}:{line}", program.file, own)

    def _of_unbuilt(self, file: Path, log: str | None) -> Iterator[Job]:
        cases, whole = cases_in(file) or Cases(), self._tree.name_of(self._config.label, file)
        names = [
            name
            for case in cases.written
            if set(self._tags) <= set(case.labels)
            and self._wanted.admits(
                name := self._tree.name_of(self._config.label, file, case.name), []
            )
        ]
        # The file stands for the cases that its text doesn't name.
        below = whole.removesuffix(".tst") + "/"
        if cases.may_be_more and (
            self._wanted.admits(whole, []) or self._wanted.may_admit_below(below)
        ):
            names.append(whole)
        return (unbuilt(name, str(file), file.name, log) for name in names)


def unbuilt(name: str, place: str, what: str, log: str | None) -> Job:
    """Without a log, no build was tried, which no known failure covers."""
    if log is None:
        return Job(name, place, (), options=(f"--refused={what} is not built",))
    return Job(name, place, (), options=(f"--unbuilt={why_unbuilt(what, log)}",), log=log)

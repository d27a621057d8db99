"""A test as the launcher is to run it. The runner and the CTest script both start from this."""

from typing import NamedTuple

from hit.scan.cases import Case


class Demand(NamedTuple):
    """What a job holds while it runs."""

    devices: int = 0
    """With none, it holds one core of the host."""
    is_whole: bool = False
    """Whether no other test may share its devices."""
    needs_quiet: bool = False
    """Whether builds would disturb it."""


class CaseNames(NamedTuple):
    """How the cases of a program are named and selected."""

    prefix: str
    suffix: str
    written: tuple[Case, ...]
    """Those that its sources show, which stand in if it doesn't build."""
    labels: list[str]


class Job(NamedTuple):
    """One command line of the launcher, with what it needs before it can start."""

    name: str
    place: str
    needs: tuple[str, ...]
    """The build steps that must succeed, by reference."""
    may_need: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    demand: Demand = Demand()
    cases: CaseNames | None = None
    """If given, this stands for the cases that its program lists."""
    log: str = ""
    """Its output, if it cannot run."""
    only_builds: bool = False
    """If so, it gets a verdict only when its build fails."""
    share: int = 0
    """The number of the Slurm shard that runs it."""

    def words(self, *more_options: str) -> list[str]:
        return [*self.options, *more_options, *(("--", *self.command) if self.command else ())]

"""All that a run needs of a plan, and its store, which spares an unchanged run the planning."""

import os
import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hit import resources
from hit.generate.jobs import Job
from hit.plan.request import Request
from hit.platforms.cache import digest
from hit.platforms.machine import Machine
from hit.report.results import Result
from hit.run.config import RunConfig
from hit.run.observation import Observation
from hit.scan.cases import Case

if TYPE_CHECKING:
    from hit.plan.selection import Filter

_FILE = ".hit/agenda.pickle"
# Shells and build tools set these as they go, and no plan reads them.
_BOOKKEEPING = {"_", "PWD", "OLDPWD", "SHLVL", "HIT_ARGS", "MAKEFLAGS", "MAKELEVEL", "MFLAGS"}
_BOOKKEEPING |= {"MAKEOVERRIDES", "MAKE_TERMOUT", "MAKE_TERMERR", "PYENV_DIR"}


class Agenda(NamedTuple):
    """The builds and jobs of one run, as plain data."""

    root: Path
    jobs: list[Job]
    outputs: dict[str, str]
    """What each wanted build step makes, by its reference."""
    devices: list[int]
    """Those to allot; none if each process has its own."""
    excluded: list[Result]
    notes: list[str]
    warnings: list[str]
    needs_device: bool
    has_tests: bool
    """Whether any shard has one to run."""
    is_all_excluded: bool
    test_list: str
    """A digest of the whole selection, before it is cut into shards."""
    case_filter: "Filter | None"
    consumers: list[str]
    """They stand for the project's targets that the builds use."""
    other_tests: "Filter | None"
    """Selects among the project's own CTest tests, if this run is to have them."""

    def cases_of(self, job: Job, cases: Sequence[Case]) -> list[Job]:
        """A program that can't list its cases stays one test, whose verdict then says why."""
        assert job.cases and self.case_filter
        whole, (prefix, suffix, _, labels) = job._replace(cases=None), job.cases
        selected = [
            whole._replace(name=f"{prefix}{name}{suffix}", options=(*job.options, f"--case={name}"))
            for name, own in cases
            if self.case_filter.admits(f"{prefix}{name}{suffix}", [*labels, *own])
        ]
        # If it wasn't built, the selected cases may be among those that its text doesn't show.
        return selected or ([] if cases and job.command else [whole])


class Question(NamedTuple):
    """What a plan is made from, apart from files and the machine."""

    request: Request
    config: RunConfig
    names: frozenset[str] | None
    """If given, only these tests are wanted."""
    for_ctest: RunConfig | None = None
    """Given for a user's project, whose CTest script goes by its settings, not by `config`."""

    def key(self) -> object:
        environment = {k: v for k, v in os.environ.items() if k not in _BOOKKEEPING}
        # The environment may hold secrets, and build folders get uploaded.
        surroundings = digest([sorted(environment.items()), sys.version, resources.ROOT])
        return self._replace(config=self.config.for_planning()), surroundings


class Stored(NamedTuple):
    """An agenda, with all that it was made from."""

    key: object
    machine: str
    observation: Observation
    agenda: Agenda


def load(question: Question) -> Stored | None:
    try:
        with (question.request.build_root / _FILE).open("rb") as file:
            stored: Stored = pickle.load(file)
        return stored if stored.key == question.key() else None
    except Exception:  # What a crash or another release left can fail in any way.
        return None


def forget(root: Path) -> None:
    (root / _FILE).unlink(missing_ok=True)


def store(question: Question, machine: Machine, observation: Observation, agenda: Agenda) -> None:
    if observation.is_complete:
        with (agenda.root / _FILE).open("wb") as file:
            pickle.dump(Stored(question.key(), repr(machine), observation, agenda), file)

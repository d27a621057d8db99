"""What `hit run` and `hit check` both do: a run, or one for each GPU to act as, and the reports."""

import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hit.commands.execution import Ending, execute
from hit.errors import HitError
from hit.plan.request import Request
from hit.platforms.machine import arch_of_each_run
from hit.platforms.table import PLATFORMS
from hit.report import is_on_github
from hit.report.covered_lines import coverage_totals
from hit.report.events import Reporter, RunsEnded
from hit.report.results import Run
from hit.report.terminal import Terminal
from hit.report.writing import write_report, write_reports
from hit.run.config import RunConfig
from hit.run.gpu_folders import folder_for, gpus_with_folders
from hit.run.history import History
from hit.slurm import JOURNAL_VARIABLE

# A developer waits for each import, so what only some runs need is imported where it is used.

Prepare = Callable[[Path, RunConfig], tuple[Request, RunConfig | None]]
"""Readies a build folder. For a user's project, it also returns the options of plain CTest."""


class _Turn(NamedTuple):
    """One run of the series."""

    config: RunConfig
    folder: Path
    gpu: str
    """The one that the CPU device is asked to act as."""
    names: frozenset[str] | None = None


def run_series(
    root: Path, config: RunConfig, platform: str, prepare: Prepare, own_gpu: str = ""
) -> int:
    """`own_gpu` is the one that `root` is configured for."""
    turns = []
    for arch in arch_of_each_run(platform, config.arch):
        gpu = arch if PLATFORMS[platform].acts_as else ""
        folder = root if gpu == own_gpu else folder_for(root, gpu)
        turns.append(_Turn(replace(config, arch=arch), folder, gpu))
    _check_usage(config, turns)
    printers = _printers(config, names_arch=len(turns) > 1)
    if config.rerun_failed and not (turns := _with_failures(turns, root)):
        print("hit: no test is failing, so there is nothing to run again")
        return 0
    with ExitStack() as held:
        counts = None
        if config.coverage and not config.build_only:
            from tempfile import TemporaryDirectory

            counts = Path(held.enter_context(TemporaryDirectory(prefix="hit-coverage-")))
            os.environ["HIT_COVERAGE_DIR"] = str(counts)
        endings = _take_turns(turns, platform, prepare, printers)
        return _report(endings, config, counts, printers)


def _check_usage(config: RunConfig, turns: list[_Turn]) -> None:
    for turn in turns if config.no_build else ():
        if not (turn.folder / ".hit/tools").exists():
            problem = f"--no-build: nothing is built in {turn.folder}"
            raise HitError(problem, "run with --build-only first")
    # A submitting host may lack what the nodes have.
    runs_here = not config.slurm and not config.build_only
    if runs_here and config.launcher and not shutil.which(config.launcher[0]):
        raise HitError(f"--launcher: {config.launcher[0]} was not found, or is no program")
    if config.suppressions and not config.sanitize:
        raise HitError("--suppressions has nothing to hide without --sanitize")
    if config.debug and config.build_only:
        raise HitError("--debug and --build-only don't go together")
    if config.debug and config.coverage:
        raise HitError("--debug and --coverage don't go together")
    for name in ("debug", "bless") if len(turns) > 1 else ():
        if getattr(config, name):
            hint = f"choose one, as in --arch {turns[0].gpu}"
            raise HitError(f"--{name} takes one GPU to act as, not {len(turns)}", hint)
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


def _with_failures(turns: list[_Turn], root: Path) -> list[_Turn]:
    turns = [turn._replace(names=History(turn.folder).failing_tests()) for turn in turns]
    for gpu in gpus_with_folders(root):
        if (
            all(turn.gpu != gpu for turn in turns)
            and History(folder_for(root, gpu)).failing_tests()
        ):
            print(f"note: to run again what is failing as {gpu}, give --arch {gpu}")
    if all(turn.names is None for turn in turns):
        raise HitError(
            f"--rerun-failed: no run has finished or failed in {turns[0].folder} yet",
            "give the same paths, platform and -B as before",
        )
    for turn in turns:
        if turn.names is None:
            print(f"note: no run as {turn.gpu} has finished or failed yet")
    return [turn for turn in turns if turn.names]


def _printers(config: RunConfig, *, names_arch: bool) -> list[Reporter]:
    printers: list[Reporter] = [Terminal(sys.stdout, config.verbose, names_arch=names_arch)]
    # The submitting host speaks for a Slurm shard.
    if is_on_github() and not os.environ.get(JOURNAL_VARIABLE):
        from hit.report.github import GitHub

        printers.append(GitHub(sys.stdout))
    return printers


def _take_turns(
    turns: list[_Turn], platform: str, prepare: Prepare, printers: list[Reporter]
) -> list[Ending]:
    """A run that never starts is reported as unfinished, so that the series cannot look green."""
    endings: list[Ending] = []
    stop = ""
    for config, folder, gpu, names in turns:
        ending = Ending(Run(platform, shard=config.shard, stopped_because=stop, arch=gpu))
        try:
            if not stop:
                request, for_ctest = prepare(folder, config)
                ending = execute(request, config, platform, for_ctest, names, printers)
        except (HitError, OSError, KeyboardInterrupt) as error:
            if not endings:
                raise
            if isinstance(error, KeyboardInterrupt):
                ending = ending._replace(status=128 + signal.SIGINT)
            else:
                ending = ending._replace(error=error)
            ending.run.stopped_because = str(error).partition("\n")[0] or "interrupted"
        endings.append(ending)
        if ending.status or ending.error:
            stop = stop or ending.run.stopped_because
        elif config.fail_fast and ending.run.has_failed:
            stop = stop or "--fail-fast"
    return endings


def _report(
    endings: list[Ending], config: RunConfig, counts: Path | None, printers: list[Reporter]
) -> int:
    runs = [ending.run for ending in endings]
    status = max(ending.status for ending in endings)
    error = next(filter(None, (ending.error for ending in endings)), None)
    totals: str | None = ""
    try:
        if counts and config.coverage and endings[0].hipcc and not (status or error):
            totals = _add_coverage(runs, counts, config.coverage, endings[0].hipcc)
    finally:  # Ctrl-C while lines are counted must not cost the run its reports.
        are_written = write_reports(runs, {}, config.reports)
    for printer in printers:
        printer(RunsEnded(runs, totals or ""))
    if error:
        raise error
    has_failed = any(run.has_failed for run in runs)
    return status or (int(has_failed) if are_written and totals is not None else 2)


def _add_coverage(runs: list[Run], counts: Path, file: Path, hipcc: Path) -> str | None:
    """Returns the totals, or None after an error, which must not cost the run its summary."""
    from hit.report.coverage import Coverage

    try:
        coverage = Coverage(counts, hipcc)
    except (HitError, OSError) as error:
        print(f"hit: error: {error}", file=sys.stderr)
        return None
    files = coverage.files()
    for run in runs:
        run.coverage = files
    is_written = write_report("coverage", file, os.fsencode(coverage.lcov()))
    return coverage_totals(files) if is_written else None

"""Runs a session's tests as the shards of a job array, and reports them as if they ran here."""

import os
import shlex
import shutil
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hit.plan.model import Test
from hit.plan.selection import Shard
from hit.report.results import Result, Run, Status
from hit.report.results_file import read_json
from hit.report.shards import joined
from hit.run.cases import final_tests
from hit.run.session import Session
from hit.slurm import journal
from hit.slurm.client import Job, NoAnswer, Task, submit

_SECONDS_BETWEEN_READS = 0.2
_MOST_SECONDS_BETWEEN_QUERIES = 10
_LOG_LINES_KEPT = 40


class ShardCommand(NamedTuple):
    """A shard's own options go between the two parts."""

    start: list[str]
    end: list[str]


@dataclass
class _Share:
    shard: Shard
    tests: list[Test]
    journal: journal.Journal
    task: Task | None = None

    def file(self, suffix: str) -> Path:
        return self.journal.path.with_suffix(suffix)


class ArrayRun:
    def __init__(self, session: Session, total: int, *, fail_fast: bool) -> None:
        self._session, self._terminal = session, session.terminal
        self._total, self._fail_fast = total, fail_fast
        self._finished: list[Run] = []
        self._deaths: list[str] = []
        self._reported: set[str] = set()
        self._controller_answers = True

    @property
    def device(self) -> str:
        """What the nodes have, which this host may lack."""
        return joined(sorted(run.device for run in self._finished))

    @property
    def stopped_because(self) -> str:
        return joined(self._deaths)

    def run(self, command: ShardCommand, options: list[str]) -> None:
        if not self._session.tests:
            return
        # Cancelled shards may still write, so each run has a folder of its own.
        folder = Path(tempfile.mkdtemp(prefix="slurm-", dir=self._session.workspace.root / ".hit"))
        live = self._shares(folder)
        script = folder / "shard.sh"
        script.write_bytes(os.fsencode(_script(folder, self._total, command)))
        job = submit(script, [share.shard.number for share in live], options)
        try:
            self._terminal.note(f"submitted Slurm job {job.id}, an array of {len(live)}")
            self._follow(job, live)
        finally:
            if live:
                self._cancel(job)
        if not live and not self._deaths:
            shutil.rmtree(folder, ignore_errors=True)

    def _shares(self, folder: Path) -> list[_Share]:
        selection, workspace = self._session.selection, self._session.workspace
        shares = []
        for number in range(1, self._total + 1):
            shard = Shard(number, self._total)
            if tests := final_tests(selection.share_of(shard), workspace):
                shares.append(_Share(shard, tests, journal.Journal(folder / f"{number}.journal")))
                shares[-1].journal.path.touch()
        return shares

    def _follow(self, job: Job, live: list[_Share]) -> None:
        """Takes each share out of `live` as it ends."""
        start = next_query = time.monotonic()
        while live and not (self._fail_fast and self._is_lost()):
            time.sleep(_SECONDS_BETWEEN_READS)
            if (now := time.monotonic()) >= next_query:
                # A controller serves the whole site, so a long run asks seldom.
                next_query = now + min(0.5 + (now - start) / 20, _MOST_SECONDS_BETWEEN_QUERIES)
                self._query(job, live)
            for share in list(live):
                self._read_journal(share)
                if share.task and share.task.has_ended:
                    live.remove(share)
                    self._close(share, job)
            states = Counter(share.task.state.lower() for share in live if share.task)
            self._terminal.waiting(
                f"testing [{len(self._reported)}/{len(self._session.tests)}] job {job.id}: "
                + ", ".join(f"{count} {state}" for state, count in sorted(states.items()))
            )

    def _is_lost(self) -> bool:
        # A failure in a journal may yet pass on a retry, so only ended shards count.
        return bool(self._deaths) or any(run.failures for run in self._finished)

    def _query(self, job: Job, live: list[_Share]) -> None:
        try:
            tasks = job.tasks()
        except NoAnswer as error:
            if self._controller_answers:
                self._terminal.note(f"waiting for Slurm to answer: {error}")
            self._controller_answers = False
            return
        self._controller_answers = True
        for share in live:
            earlier, share.task = share.task, tasks.get(share.shard.number, Task())
            is_news = earlier is None or str(earlier) != str(share.task)
            if is_news and not share.task.has_ended and share.task.state != "COMPLETING":
                self._terminal.note(f"shard {share.shard} is {share.task}")

    def _read_journal(self, share: _Share) -> None:
        reported_here = {build.name for build in self._session.selection.loose_builds}
        for result in share.journal.news():
            if result.name not in reported_here:
                self._reported.add(result.name)
                self._session.report(result, result.place)

    def _close(self, share: _Share, job: Job) -> None:
        run = read_json(share.file(".json")) if share.file(".json").exists() else None
        if run:
            self._finished.append(run)
        if run and run.stopped_because == "--fail-fast":
            return
        missing = [test for test in share.tests if not self._has_verdict(test)]
        if run and not run.stopped_because and not missing:
            return
        how = (run.stopped_because or "its tests are not those planned here") if run else "it died"
        death = f"shard {share.shard} did not finish: {how}"
        death += f" (Slurm job {job.id}_{share.shard.number} is {share.task})"
        self._deaths.append(death)
        log, runner = _end_of(share.file(".log")), f"shard {share.shard}"
        for test in missing:
            self._reported.add(test.name)
            result = Result(test.name, Status.FAILED, death, output=log, runner=runner)
            self._session.report_test(test, result)

    def _has_verdict(self, test: Test) -> bool:
        if test.name in self._reported:
            return True
        # A Catch2 program that cannot start on this host lists its cases only on the node.
        stem = test.name_around_case[0]
        if test.cases and any(name.startswith(stem) for name in self._reported):
            self._session.tests = [each for each in self._session.tests if each.name != test.name]
            return True
        return False

    def _cancel(self, job: Job) -> None:
        try:
            job.cancel()
        except NoAnswer as error:
            self._terminal.note(f"could not cancel the job, so run 'scancel {job.id}': {error}")
        else:
            self._terminal.note(f"cancelled Slurm job {job.id}")


def _script(folder: Path, total: int, command: ShardCommand) -> str:
    """Paths stay out of sbatch's options, in which `%` and `\\` have meanings."""
    own = f'--shard "$SLURM_ARRAY_TASK_ID/{total}" --json "$files.json"'
    return f"""#!/bin/sh
files={shlex.quote(str(folder))}/$SLURM_ARRAY_TASK_ID
exec >>"$files.log" 2>&1
rm -f "$files.json"
cd {shlex.quote(os.getcwd())} || exit
unset HIT_ARGS
export {journal.VARIABLE}="$files.journal"
exec {shlex.join(command.start)} {own} {shlex.join(command.end)}
"""


def _end_of(log: Path) -> str:
    if not log.exists():
        return f"The shard never started, or its node does not share {log.parent}.\n"
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
    return f"The end of {log}:\n{''.join(lines[-_LOG_LINES_KEPT:])}"

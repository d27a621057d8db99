"""Builds and runs the tests before and after a port, and withholds the changes that break one."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.files import absolute
from hit.port.blocks import Blocks
from hit.port.changes import Change
from hit.port.mirror import Mirror
from hit.port.porting import Porting, port
from hit.port.project import Project, Source
from hit.processes import started
from hit.report.results import Result, Status, under_arch
from hit.report.results_file import read_runs
from hit.run.config import RunConfig
from hit.scan.diagnostics import Diagnostic, Place, warning
from hit.scan.discovery import is_source

_PASSES = (Status.PASSED, Status.FLAKY)
_NO_TESTS = re.compile(r"no tests found|no test is selected|every selected test is")
_COMPILER_ERROR = re.compile(r"(?:^|: )(/.+?)(?::(\d+):(\d+)|\((\d+)\)): (?:fatal )?error: (.+)")

Results = dict[str, Result]


@dataclass
class Verification:
    """A port that breaks no passing test, and how the tests did."""

    porting: Porting
    before: Results
    after: Results
    withheld: dict[Source, Result]
    """Each file that stays as it was, with the test that its change broke."""

    def lines(self) -> Iterator[str]:
        for name, result in sorted(self.after.items()):
            old = self.before.get(name)
            if result.status.fails_the_run:
                verdict = "still fails" if old else "new, fails"
                yield f"{verdict}: {name}: {result.status.value}: {result.reason}"
            elif result.status in _PASSES and not (old and old.status in _PASSES):
                yield f"{'mended' if old else 'new, passes'}: {name}"
        old_count, new_count = (_count(each) for each in (self.before, self.after))
        yield f"hit: {old_count} before, and {new_count} after"

    def remarks(self, as_written: bool) -> Iterator[Diagnostic]:
        for source, broken in self.withheld.items():
            message = f"its change is withheld, as {broken.name} passes only without it"
            yield warning(Place(source.path), message, f"port it by hand: {broken.reason}")
        changes = {change.new_path: change for change in self.porting.changes}
        unbuilt = (each for each in self.after.values() if each.status is Status.BUILD_FAILED)
        for place, error in dict.fromkeys(map(_first_error, unbuilt)):
            if any(fault.message in error for _, fault in self.porting.faults):
                continue  # The port lists those itself.
            if not as_written and place.file in changes:
                place = changes[place.file].place_before(place)
            yield warning(place, f"this still fails to build: {error}")


def verify(
    project: Project, to_catch2: bool, config: RunConfig, say: Callable[[str], None]
) -> Verification:
    porting = port(project, to_catch2)
    with tempfile.TemporaryDirectory(prefix="hit-port-") as scratch:
        trials = _Trials(project, porting.changes, config, Path(scratch).resolve())
        say("running the tests before the port, on a copy")
        before = after = trials.run([])
        withheld: dict[Source, Result] = {}

        def ported_without(*more: Source) -> Porting:
            # Porting anew, and not dropping changes, keeps a kernel and its launches together.
            return port(project.without({*withheld, *more}), to_catch2)

        while porting.changes:
            say("running them after it")
            after = trials.run(porting.changes)
            broken = [(old, new) for old in before.values() if (new := _regression(old, after))]
            if not broken:
                break
            known = set(withheld)
            for old, new in broken:
                suspects = trials.inputs_of(old, porting.changes)
                if not (withheld.keys() - known).isdisjoint(suspects):
                    continue  # The next round shows whether that was enough.
                say(f"looking for the change that breaks {old.name}")
                for suspect in suspects if len(suspects) > 1 else []:
                    results = trials.run(ported_without(suspect).changes, only=old)
                    if not _regression(old, results):
                        suspects = [suspect]
                        break
                withheld.update(dict.fromkeys(suspects, replace(new, name=old.name)))
            porting, after = ported_without(), before
    return Verification(porting, before, after, withheld)


def _stem(name: str) -> str:
    """Without what a case or a GPU adds to it."""
    return name.partition(".tst")[0].partition(" [")[0]


def _gpu(name: str) -> str:
    return name.rpartition(".tst")[2]


class _Trials:
    """Runs of the tests in one copy and one build folder, so that each rebuilds little."""

    def __init__(
        self, project: Project, changes: list[Change], config: RunConfig, scratch: Path
    ) -> None:
        self._project, self._builders = project, Blocks(project).builders
        self._mirror = Mirror(project, scratch / "copy")
        self._file = scratch / "results.json"
        # The rest of a hit.toml could have reports written to the tree.
        self._config = replace(
            config, build=str(scratch / "build"), json=self._file, no_defaults=True, retries=1
        )
        # A changed header or helper may be part of a test that was not given.
        changed = {change.source for change in changes}
        users = {
            builder.path
            for source, builders in self._builders.items()
            if not changed.isdisjoint(project.unit(source))
            for builder in builders
            if builder not in project.given
        }
        self._paths = [*(p for p in project.paths if p.is_dir() or is_source(p)), *sorted(users)]

    def run(self, changes: list[Change], only: Result | None = None) -> Results:
        if not self._paths:
            return {}
        self._mirror.apply(changes)
        renamed = {change.source.path: change.new_path for change in changes}
        paths = [str(self._mirror.path(renamed.get(path, path))) for path in self._paths]
        pattern = f"^{re.escape(_stem(only.name))}" if only else None
        words = replace(self._config, operands=tuple(paths), include=pattern).words()
        self._file.unlink(missing_ok=True)
        with started([sys.executable, resources.ROOT / "bin/hit", *words]) as process:
            output = self._mirror.as_original(process.communicate()[0]).strip()
        if not self._file.exists():
            if _NO_TESTS.search(output):
                return {}
            raise HitError("cannot run the tests, so no file was changed:\n" + output[-2000:])
        runs = read_runs(self._file)
        results = {}
        for run in runs:
            if run.stopped_because and not _NO_TESTS.match(run.stopped_because):
                raise HitError(f"the run stopped, so no file was changed: {run.stopped_because}")
            for each in run.tests:
                each.place, each.reason = map(self._mirror.as_original, (each.place, each.reason))
                # A test that passes under one GPU of a list mustn't hide its failure under another.
                each.name = under_arch(each.name, run.arch if len(runs) > 1 else "")
                if each.status is not Status.EXCLUDED:
                    results[each.name] = each
        return results

    def inputs_of(self, test: Result, changes: list[Change]) -> list[Source]:
        """The changed files that go into a test, its own first; all of them, if none seems to."""
        own = self._project.at(_place(test).file)
        built = [source for source, builders in self._builders.items() if own in builders]
        inputs = (each for source in [own, *built] if source for each in self._project.unit(source))
        changed = [change.source for change in changes]
        return [each for each in dict.fromkeys(inputs) if each in changed] or changed


def _count(results: Results) -> str:
    return f"{sum(each.status in _PASSES for each in results.values())} of {len(results)} passed"


def _regression(old: Result, after: Results) -> Result | None:
    """What became of a test that passed, if it no longer does."""
    if old.status not in _PASSES:
        return None
    # A new block or a Catch2 case gives a file's test another name.
    stem = _place(old).file.with_suffix("")
    heirs = [after[old.name]] if old.name in after else []
    heirs = heirs or [
        each
        for each in after.values()
        if _place(each).file.with_suffix("") == stem and _gpu(each.name) == _gpu(old.name)
    ]
    gone = Result(old.name, Status.EXCLUDED, "it no longer runs")
    return next((each for each in heirs or [gone] if each.status not in _PASSES), None)


def _place(result: Result) -> Place:
    """A self-built tree's tests have no column, and no line either if they didn't build."""
    found = re.fullmatch(r"(.+?)(?::(\d+)(?::(\d+))?)?", result.place or "unknown", re.DOTALL)
    assert found
    return Place(Path(found[1]), int(found[2] or 1), int(found[3] or 1))


def _first_error(result: Result) -> tuple[Place, str]:
    if found := _COMPILER_ERROR.search(result.reason):
        line, column = int(found[2] or found[4]), int(found[3] or 1)
        return Place(absolute(found[1]), line, column), found[5]
    return _place(result), result.reason

"""Finds the code objects and programs that a test opens at run time.

Real tests rarely declare them with DEPENDS, so we look at the strings in their sources.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hit.plan.builds import BuildGraph
from hit.plan.model import Build, Plan, Test, TestFile

_STRING = re.compile(r'"([^"\\\n]*(?:\\.[^"\\\n]*)*)"?')
_FILE_NAME = re.compile(r"[\w.+-]+")
_LOADS = re.compile(r"\b(?:hipModuleLoad\w*|dlopen)\s*\(")
_STARTING_WORDS = ("popen", "system", "execl", "execv", "posix_spawn")
_STARTS = re.compile(r"(?<!define )\b(?:popen|system|exec[lv]p?e?|posix_spawnp?)\s*\(")


@dataclass(frozen=True)
class _Clues:
    names: frozenset[str]
    opens_something: bool
    starts_programs: bool


def attach_companions(plan: Plan, graph: BuildGraph) -> None:
    sound = set(plan.builds)
    tested = {test.build for test in plan.tests}
    by_name: dict[str, list[Build]] = defaultdict(list)
    untested_by_folder: dict[str, list[Build]] = defaultdict(list)
    for build in plan.builds:
        by_name[posixpath.basename(build.output or build.name)].append(build)
        if build not in tested:
            untested_by_folder[build.file.target_folder].append(build)

    @cache
    def clues_in(path: Path) -> _Clues:
        text = plan.sources.text(path)
        # Most files lack these words, and `in` is far quicker than the patterns.
        starts = any(word in text for word in _STARTING_WORDS) and bool(_STARTS.search(text))
        loads = ("hipModuleLoad" in text or "dlopen" in text) and bool(_LOADS.search(text))
        return _Clues(_names(_STRING.findall(text)), starts or loads, starts)

    @cache
    def opened_by(build: Build, arguments: frozenset[str]) -> list[Build]:
        clues = [clues_in(path) for path in {build.file.path, *plan.sources_of(build)}]
        names = arguments.union(*(clue.names for clue in clues))
        named = [each for name in sorted(names) for each in by_name.get(name, [])]
        if not any(clue.starts_programs for clue in clues):
            named = [each for each in named if each not in tested]
        if not any(clue.opens_something for clue in clues):
            return named
        # A name may be put together at run time; then anything beside the test is a candidate.
        beside = untested_by_folder[build.file.target_folder]
        loose_ends = {
            "." + name.rpartition(".")[2] for name in names - by_name.keys() if "." in name
        }
        if set(named) <= {build}:
            return beside
        return named + [each for each in beside if Path(each.output or "").suffix in loose_ends]

    @cache
    def helpers_of(file: TestFile) -> list[Build]:
        return [each for each in graph.builds_of(file) if each in sound and each not in tested]

    for test in filter(_runs_a_program, plan.tests):
        assert test.build
        test.helpers = helpers_of(test.file)
        arguments = _names([*test.arguments, *test.environment]) & by_name.keys()
        opened = dict.fromkeys(opened_by(test.build, frozenset(arguments)))
        test.may_open = [each for each in opened if each not in test.builds]


def _runs_a_program(test: Test) -> bool:
    return bool(test.builds) and not test.excluded_because and not test.expects_compile_error


def _names(strings: Iterable[str]) -> frozenset[str]:
    return frozenset(_FILE_NAME.findall(" ".join(strings)))

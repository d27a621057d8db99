"""Tells which names in a build's directives are targets of the CMake project."""

import re
from itertools import pairwise

from hit.plan.model import TestFile
from hit.plan.placeholders import expand
from hit.plan.request import CMakeTarget, Request
from hit.scan.diagnostics import SourceError
from hit.scan.words import Word

_NAME = re.compile(r"\w[\w.+-]*(?:::[\w.+-]+)*", re.ASCII)
_TAKES_A_VALUE = {"-L", "-l", "-Xlinker", "-Xcompiler", "-rpath", "-u", "-z", "-T", "-e", "-arch"}


def stand_alone(words: list[str]) -> list[bool]:
    """For each link option, whether it is not the value of the one before."""
    return [before not in _TAKES_A_VALUE for before, _ in pairwise(["", *words])]


class TargetFinder:
    """Looks names up in CMake's answers, and keeps those that it has yet to answer."""

    def __init__(self, request: Request) -> None:
        self._project = request.project
        self.questions: set[tuple[str, str]] = set()
        """Each is a suite's scope and a name."""

    def of_folder(self, target_folder: str) -> list[CMakeTarget]:
        """Those that `hit_link_libraries` gave it."""
        linked = self._project.linked
        return [each for label, each in linked if f"{target_folder}/".startswith(f"{label}/")]

    def ask(self, words: list[Word], file: TestFile) -> None:
        names = filter(_NAME.fullmatch, (expand(word.text, file.placeholders) for word in words))
        if scope := file.suite.scope:
            self.questions |= {(scope, n) for n in names if (scope, n) not in self._project.answers}

    def find(self, word: Word, file: TestFile, *, links: bool) -> CMakeTarget | None:
        """With `links`, a name that is no library is left to the linker, unless it has a `::`."""
        if not _NAME.fullmatch(name := expand(word.text, file.placeholders)):
            return None
        if not file.suite.scope:
            return CMakeTarget(name) if "::" in name else None
        target = self._project.answers.get((file.suite.scope, name))
        if target and (target.is_library or not links):
            return target
        if "::" not in name:
            return None
        if target:
            raise SourceError(word.place, f"'{name}' cannot be linked", "name it in DEPENDS")
        hint = "define it, or find its package in the folder that adds these tests, or above"
        raise SourceError(word.place, f"the CMake project has no target '{name}'", hint)

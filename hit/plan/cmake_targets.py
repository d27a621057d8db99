"""Tells which names in a build's directives are targets of the CMake project."""

import re
from itertools import pairwise
from typing import NamedTuple

from hit.plan.request import Request, Suite
from hit.scan.diagnostics import SourceError
from hit.scan.words import Word

NO_TARGETS_HERE = "CMake targets exist only under the project's 'check' target, not under 'hit run'"
_NAME = re.compile(r"\w[\w.+-]*(?:::[\w.+-]+)*", re.ASCII)
_BARE_LIBRARY = re.compile(r"[A-Za-z_][\w+-]*")
_TAKES_A_VALUE = {"-L", "-l", "-Xlinker", "-Xcompiler", "-rpath", "-u", "-z", "-T", "-e", "-arch"}


class CMakeTarget(NamedTuple):
    """A target that a build uses."""

    name: str
    kind: str
    """`library`; `local`, a library that only its suite's folder knows; `other`, which can't be
    linked; or `absent`, where there is no CMake project."""
    title: str


def stand_alone(words: list[str]) -> list[bool]:
    """For each link option, whether it is not the value of the one before."""
    return [before not in _TAKES_A_VALUE for before, _ in pairwise(["", *words])]


def is_bare_library(word: str) -> bool:
    return bool(_BARE_LIBRARY.fullmatch(word))


class TargetFinder:
    """Looks names up in CMake's answers, and keeps the questions."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.questions: set[tuple[str, str]] = set()
        """Each is a suite's scope and a name."""

    def of_folder(self, target_folder: str) -> list[CMakeTarget]:
        """Those that `hit_link_libraries` gave it."""
        return [
            CMakeTarget(name, "library", title)
            for label, name, title in self._request.linked
            if f"{target_folder}/".startswith(f"{label}/")
        ]

    def find(self, name: str, word: Word, suite: Suite, *, links: bool) -> CMakeTarget | None:
        """With `links`, a name that is no library is left to the linker, unless it has a `::`."""
        if not _NAME.fullmatch(name):
            return None
        if not suite.scope:
            return CMakeTarget(name, "absent", name) if "::" in name else None
        self.questions.add((suite.scope, name))
        kind = self._request.target_kinds.get((suite.scope, name), "none")
        if kind != "none" and not (links and kind == "other"):
            return CMakeTarget(name, kind, name)
        if "::" not in name:
            return None
        if kind == "other":
            raise SourceError(word.place, f"'{name}' cannot be linked", "name it in DEPENDS")
        hint = "define it, or find its package in the folder that adds these tests, or above"
        raise SourceError(word.place, f"the CMake project has no target '{name}'", hint)

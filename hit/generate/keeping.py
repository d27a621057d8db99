"""Under HIT_KEEP_BUILDS, spells compilations so that another checkout can take their results."""

import os
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from hit.plan.request import Request
from hit.platforms.cache import cache_root, digest
from hit.platforms.toolchain import Toolchain

_BEFORE_A_PLACE = ("-I", "-isystem", "-iquote", "-idirafter", "-include")
_ANY_CHECKOUT = "\0"


class Keeping:
    """How the steps of one build folder are known in the cache."""

    def __init__(self, request: Request, toolchain: Toolchain) -> None:
        self._root = os.path.realpath(request.build_root)
        shared = os.path.commonpath([self._root, *(suite.folder for suite in request.suites)])
        stays = any(each.is_relative_to(shared) for each in (cache_root(), toolchain.prefix))
        # Coverage is reported by the full paths that the programs hold.
        can_map = toolchain.maps_paths and not toolchain.counts_lines and "=" not in shared
        self._checkout = shared if can_map and not stays else ""
        """The folder that holds both the tests and the build, if another may stand in for it."""

    def flags(self) -> list[str]:
        """`__FILE__` and debug information then start at the build root, where tests run."""
        if not self._checkout:
            return []
        way_up = os.path.relpath(self._checkout, self._root)
        return [f"-ffile-prefix-map={self._checkout}/={way_up}/", "-fdebug-compilation-dir=."]

    def anywhere(self, words: Sequence[str], sources: Collection[Path]) -> list[str]:
        """Leaves the checkout's path in each word that could carry it into the program."""
        if not self._checkout:
            return list(words)
        harmless = {*filter(self._is_inside, map(str, sources)), *self.flags()}
        return [
            word.replace(self._checkout, _ANY_CHECKOUT, 1)
            if word in harmless
            or (before in _BEFORE_A_PLACE and self._is_inside(word))
            or (word.startswith("-I") and self._is_inside(word[2:]))
            else word
            for before, word in pairwise(["", *words])
        ]

    def name_and_checkout(
        self, words: Sequence[str], sources: Collection[Path], output: str, *, is_hipcc: bool
    ) -> tuple[str, str]:
        """The checkout is empty if the result suits this build folder only."""
        general = self.anywhere(words, sources)
        if not (is_hipcc and self._checkout) or any(self._checkout in word for word in general):
            return digest([words, output, self._root]), ""
        place_of_root = os.path.relpath(self._root, self._checkout)
        return digest([general, output, place_of_root]), self._checkout

    def _is_inside(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self._checkout}/")

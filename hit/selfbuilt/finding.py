"""Tells whether the paths of a command lie in a self-built tree."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hit.errors import HitError
from hit.scan.discovery import is_source

_LISTS = "CMakeLists.txt"
_PROJECT = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*project[ \t]*\(", re.MULTILINE | re.IGNORECASE)
_OUR_HEADER = "hip_test_common.hh"


class SelfBuilt(NamedTuple):
    """A CMake project, and the files and folders of it that are asked for."""

    top: Path
    paths: tuple[Path, ...]

    def asks_for(self, path: Path) -> bool:
        return any(path.is_relative_to(each) for each in self.paths)

    def sources(self) -> list[Path]:
        return sorted({file for path in self.paths for file in _sources_at(path)})

    def name_of(self, label: str, file: Path, case: str = "") -> str:
        """It doesn't depend on which paths are asked for."""
        below = file.relative_to(self.top) if file.is_relative_to(self.top) else Path(file.name)
        return "/".join(filter(None, [label.strip("/"), str(below.with_suffix("")), case])) + ".tst"

    def concerns(self, folder: Path) -> bool:
        """Whether what CMake defines in this folder may be needed."""
        return self.asks_for(folder) or any(
            each.parent == folder and each.is_file() for each in self.paths
        )


def self_built_among(paths: Iterable[Path]) -> SelfBuilt | None:
    tops = {path: _top_for(path) for path in paths}
    inside = next((path for path, top in tops.items() if top), None)
    if inside is None or (top := tops[inside]) is None:
        return None
    if outside := [path for path in tops if tops[path] != top]:
        problem = f"{inside} is built by the CMake project in {top}, and {outside[0]} is not"
        raise HitError(problem, "run them one after the other")
    return SelfBuilt(top, tuple(tops))


def project_with_own_headers(file: Path) -> Path | None:
    """Our Catch2 headers would lack what such a project's tests take from its own."""
    top = _project_around(file.parent)
    return top if top and any(top.glob(f"*/{_OUR_HEADER}")) else None


def _top_for(path: Path) -> Path | None:
    top = _project_around(path) if path.is_dir() else project_with_own_headers(path)
    return top if top and _has_cases_and_no_block(path) else None


def _project_around(folder: Path) -> Path | None:
    candidates = (folder, *folder.parents) if os.path.isfile(folder / _LISTS) else ()
    return next((each for each in candidates if _PROJECT.search(_bytes_of(each / _LISTS))), None)


def _has_cases_and_no_block(path: Path) -> bool:
    has_cases = False
    for text in map(_bytes_of, _sources_at(path)):
        if b"HIT_START" in text:
            return False
        has_cases |= b"TEST_CASE" in text or b"SCENARIO" in text
    return has_cases


def _sources_at(path: Path) -> Iterable[Path]:
    """One at a time, so that a tree of blocks costs one read."""
    if path.is_file():
        yield path
    for folder, _, names in os.walk(path):
        yield from (Path(folder, name) for name in names if is_source(name))


def _bytes_of(path: Path) -> bytes:
    """The scanner, or the compiler, says why a file can't be read."""
    return path.read_bytes() if os.path.isfile(path) and os.access(path, os.R_OK) else b""

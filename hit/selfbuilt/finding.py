"""Tells whether the paths of a command lie in a self-built tree."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hit.errors import HitError
from hit.scan.diagnostics import Diagnostic, Place, notice
from hit.scan.discovery import walk
from hit.selfbuilt.projects import bytes_of, is_listed_by_cmake, own_headers_for, project_around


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


def passed_over(paths: Iterable[Path]) -> Iterator[Diagnostic]:
    """For a run of blocks. The top of a checkout may have some, and such a project below it."""
    for path in paths:
        for folder in sorted(lists.parent for lists in path.glob("*/CMakeLists.txt")):
            if own_headers_for(folder) and project_around(folder) == folder and _top_for(folder):
                message = "the cases of this folder are passed over: its own CMake builds them"
                yield notice(Place(folder), message, "give it to hit as the only path")


def has_block(file: Path) -> bool:
    return b"HIT_START" in bytes_of(file)


def _top_for(path: Path) -> Path | None:
    folder = path if path.is_dir() else path.parent
    top, has_own_headers = project_around(folder), own_headers_for(folder) is not None
    if top is None or not (has_own_headers or path.is_dir()):
        return None
    files = _sources_at(path)
    if any(map(has_block, files)):
        # Tests that were moved to such a project have kept their blocks, which no longer build.
        files = list(filter(is_listed_by_cmake, files)) if has_own_headers else []
    if not files:
        return None
    # A tree of blocks needn't wait for the tokenizer to be imported.
    from hit.selfbuilt.case_files import cases_in

    return top if any(map(cases_in, files)) else None


def _sources_at(path: Path) -> list[Path]:
    return walk(path).files if path.is_dir() else [path]

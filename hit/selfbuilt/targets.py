"""What a configured tree defines, as CMake's file API tells it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hit.errors import HitError
from hit.files import absolute, write_if_changed
from hit.selfbuilt.case_files import cases_in
from hit.selfbuilt.finding import SelfBuilt

_API = ".cmake/api/v1"
_QUESTION = "codemodel-v2"


@dataclass(frozen=True, eq=False)
class Target:
    """One of the tree's targets."""

    name: str
    kind: str
    """As CMake spells it, such as EXECUTABLE."""
    folder: Path
    """The source folder that defines it."""
    build_folder: Path
    file: Path | None
    sources: tuple[Path, ...]
    needs: frozenset[str]
    """The names of all targets that are built before it."""

    @property
    def case_files(self) -> list[Path]:
        sources = self.sources if self.kind == "EXECUTABLE" else ()
        return [source for source in sources if cases_in(source)]


def ask_for_targets(root: Path) -> None:
    """Each later configure answers."""
    write_if_changed(root / _API / "query" / _QUESTION, "")


def read_targets(root: Path) -> list[Target]:
    def read(name: str) -> Any:
        return json.loads((root / _API / "reply" / name).read_text(errors="surrogateescape"))

    indices = sorted(path.name for path in (root / _API / "reply").glob("index-*.json"))
    if not indices:
        raise HitError(f"CMake has configured nothing in {root}", "run without --no-build")
    model = read(read(indices[-1])["reply"][_QUESTION]["jsonFile"])
    top = Path(model["paths"]["source"])
    entries = model["configurations"][0]["targets"]
    names = {entry["id"]: entry["name"] for entry in entries}
    return [
        Target(
            each["name"],
            each["type"],
            absolute(top / each["paths"]["source"]),
            absolute(root / each["paths"]["build"]),
            root / each["artifacts"][0]["path"] if each.get("artifacts") else None,
            tuple(absolute(top / s["path"]) for s in each["sources"] if "compileGroupIndex" in s),
            frozenset(names.get(need["id"], "") for need in each.get("dependencies", ())),
        )
        for each in (read(entry["jsonFile"]) for entry in entries)
    ]


def programs_for(tree: SelfBuilt, targets: list[Target]) -> list[Target]:
    """Those with a file of cases that is asked for."""
    return [
        target
        for target in targets
        if any(map(tree.asks_for, target.sources)) and any(map(tree.asks_for, target.case_files))
    ]


def companions_of(programs: list[Target], tree: SelfBuilt, targets: list[Target]) -> Iterator[str]:
    """What the programs may start or load, although they don't say that they depend on it.

    A custom target may do anything, such as publish a package. So it counts only if the tree has a
    target that builds both it and one of the programs.
    """
    names, folders = {each.name for each in programs}, {each.folder for each in programs}
    alongside = {
        need
        for each in targets
        if each.kind == "UTILITY" and each.needs & names
        for need in each.needs
    }
    for target in targets:
        is_near = target.folder in folders or tree.concerns(target.folder)
        is_plain = target.kind != "UTILITY" or (
            target.name in alongside and not target.needs & names
        )
        if is_near and is_plain and not target.case_files:
            yield target.name

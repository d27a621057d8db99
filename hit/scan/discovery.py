"""Finds the source files of a tree, and the suite that a path belongs to."""

import os
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from hit.scan.diagnostics import Diagnostic, Place

SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip")
_SUITE_FOLDERS = ("src", "unit", "performance")


@dataclass
class Tree:
    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)


def is_source(name: str | Path) -> bool:
    return os.fspath(name).lower().endswith(SOURCE_SUFFIXES)


def walk(root: Path, *, recursive: bool = True, build_root: Path | None = None) -> Tree:
    """Skips hidden entries and build folders, and enters each real folder once."""
    tree = Tree()
    seen = {os.path.realpath(build_root)} if build_root else set()
    pending = deque([root])
    while pending:
        folder = pending.popleft()
        real = os.path.realpath(folder)
        # A link back up the tree would bring in all that lies beside the root.
        if real in seen or (folder != root and root.resolve().is_relative_to(real)):
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            message = f"cannot read this folder: {error.strerror}"
            tree.problems.append(Diagnostic(Place(folder), message, "mend its permissions"))
            continue
        if folder != root and any(entry.name in ("CMakeCache.txt", ".hit") for entry in entries):
            continue
        tree.folders.append(folder)
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith("."):
                continue
            if os.path.isdir(path):
                if recursive:
                    # Links wait until last, so that a folder is named by its real place.
                    (pending.append if entry.is_symlink() else pending.appendleft)(path)
            elif is_source(entry.name) and (os.path.isfile(path) or not os.path.exists(path)):
                tree.files.append(path)
    tree.files.sort()
    return tree


def enclosing_suite(folder: Path) -> Path | None:
    """The nearest folder that is laid out as `tests/src` is, or has its own test_common.h."""
    for candidate in (folder, *folder.parents):
        is_conventional = candidate.name in _SUITE_FOLDERS and candidate.parent.name == "tests"
        if is_conventional or os.path.isfile(candidate / "test_common.h"):
            return candidate
    return None

"""Finds the source files of a tree, and the suite that a path belongs to."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hit.scan import common
from hit.scan.diagnostics import Diagnostic, Place, SourceError, notice

SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip")
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp")
_UNSCANNED_CODE = (*HEADER_SUFFIXES, ".c++", ".cp")
_SUITE_FOLDERS = ("src", "unit", "performance")
_LEADS_UP = "it links to a folder above the tests"
_LEADS_NOWHERE = "it links to nothing"
_NO_SOURCE = f"only {', '.join(SOURCE_SUFFIXES)} files are scanned"
_NEVER_HOLD_TESTS = (".git", ".hit", "CMakeFiles", "_deps")


@dataclass
class Tree:
    """What a walk through a folder found."""

    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)
    """Files and folders, each with the reason."""


def is_source(name: str | Path) -> bool:
    return os.fspath(name).lower().endswith(SOURCE_SUFFIXES)


def walk(root: Path, *, recursive: bool = True, build_root: Path | None = None) -> Tree:
    """Skips hidden entries and build folders, and enters each real folder once."""
    tree = Tree()
    seen: set[str] = set()
    own_build_folder = build_root and os.path.realpath(build_root)
    pending = deque([root])
    while pending:
        folder = pending.popleft()
        real = os.path.realpath(folder)
        if real in seen:
            continue
        seen.add(real)
        if folder != root and root.resolve().is_relative_to(real):
            tree.passed_over[folder] = _LEADS_UP  # It would bring in all that lies beside the root.
            continue
        if real == own_build_folder:
            tree.passed_over[folder] = "it is the build folder"
            continue
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            message = f"cannot read this folder: {error.strerror}"
            tree.problems.append(Diagnostic(Place(folder), message, "mend its permissions"))
            continue
        marks = [entry.name for entry in entries if entry.name in ("CMakeCache.txt", ".hit")]
        if folder != root and marks:
            tree.passed_over[folder] = f"its {marks[0]} marks it as a build folder"
            continue
        tree.folders.append(folder)
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith("."):
                if entry.name not in _NEVER_HOLD_TESTS and (recursive or is_source(entry.name)):
                    tree.passed_over[path] = "its name starts with a dot"
            elif os.path.isdir(path):
                if recursive:
                    # Links wait until last, so that a folder is named by its real place.
                    (pending.append if entry.is_symlink() else pending.appendleft)(path)
            elif is_source(entry.name) and (os.path.isfile(path) or not os.path.exists(path)):
                tree.files.append(path)
            elif entry.name.lower().endswith(_UNSCANNED_CODE):
                tree.passed_over[path] = _NO_SOURCE
            elif recursive and not path.suffix and not os.path.exists(path):
                tree.passed_over[path] = _LEADS_NOWHERE
    tree.files.sort()
    return tree


def lost_tests(tree: Tree) -> Iterator[Diagnostic]:
    """Names what was passed over, unless it holds no test."""
    for path, reason in tree.passed_over.items():
        if reason == _LEADS_UP:
            yield notice(Place(path), f"this folder is passed over: {reason}", "link its parts")
        elif reason == _LEADS_NOWHERE:
            yield notice(Place(path), f"this is passed over: {reason}", "mend or remove the link")
        elif reason == _NO_SOURCE:
            if _has_block(path):
                hint = "move its directives to such a file"
                yield notice(Place(path), f"this file's block is passed over: {reason}", hint)
        elif test := next(filter(_has_block, _sources_at(path)), None):
            what = "file" if test == path else f"folder, with {test.relative_to(path)} in it,"
            hint = "change that, or give it to hit as the only path"
            yield notice(Place(path), f"this {what} is passed over: {reason}", hint)


def _sources_at(path: Path) -> Iterator[Path]:
    if is_source(path):
        yield path
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in _NEVER_HOLD_TESTS)
        yield from (Path(folder, name) for name in sorted(files) if is_source(name))


def _has_block(path: Path) -> bool:
    # An unchanged run needs this module, but not the parser, which is slow to import.
    from hit.scan.directives import parse
    from hit.scan.sources import read_source

    try:
        text = read_source(path) if os.path.isfile(path) else ""
    except SourceError:
        return False
    parsed = parse(path, text if "HIT_START" in text else "")
    return bool(parsed.directives or parsed.errors)


def enclosing_suite(folder: Path) -> Path | None:
    """The nearest folder that is laid out as `tests/src` is, or has its own test_common.h."""
    for candidate in (folder, *folder.parents):
        is_conventional = candidate.name in _SUITE_FOLDERS and candidate.parent.name == "tests"
        if is_conventional or os.path.isfile(candidate / common.HEADER):
            return candidate
    return None

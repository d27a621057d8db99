"""The files given to lint or port, and those around them, which are only read."""

import copy
import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hit.errors import HitError
from hit.files import absolute
from hit.port import forms
from hit.resources import COMMON
from hit.scan.code import Code
from hit.scan.diagnostics import Diagnostic, Place, SourceError, warning
from hit.scan.directives import ParsedFile, parse
from hit.scan.discovery import HEADER_SUFFIXES, enclosing_suite, is_source, walk
from hit.scan.sources import read_source
from hit.selfbuilt.projects import own_headers_for

_INCLUDE_FOLDERS = ("include", "inc", "common")
_MOST_NAMESAKES = 32
_LINE_END = re.compile(r"\r\n?|\n")
_HEADER_NAME = re.compile(r'"([^"\0]{1,250})"|<([^>\0]{1,250})>')


class Include(NamedTuple):
    """A header that a file names."""

    name: str
    start: int
    """Of the name, in the text."""
    is_quoted: bool


class Source:
    """One file's text, with its code and its directives."""

    def __init__(self, path: Path, content: str) -> None:
        self.path = path
        self.text = content.removeprefix("\ufeff")
        self.byte_order_mark = content[: len(content) - len(self.text)]

    @property
    def content(self) -> bytes:
        return (self.byte_order_mark + self.text).encode("utf-8", "surrogateescape")

    @cached_property
    def code(self) -> Code:
        return Code(self.text)

    @cached_property
    def parsed(self) -> ParsedFile:
        return parse(self.path, self.text) if is_source(self.path) else ParsedFile(self.path)

    @cached_property
    def includes(self) -> list[Include]:
        """With those that a condition asks for, which must keep the same name."""
        code, found = self.code, []
        keywords = [line.start + 1 for line in code.lines if line.keyword == "include"]
        for before in sorted([*keywords, *(each + 1 for each in code.find("__has_include"))]):
            line = code.line_of[before - 1]
            if line and before + 1 < line.stop:
                start = code.tokens[before + 1].start
                if name := _HEADER_NAME.match(self.text, start):
                    found.append(Include(name[1] or name[2], start + 1, bool(name[1])))
        return found

    @cached_property
    def newline(self) -> str:
        first = _LINE_END.search(self.text)
        return first[0] if first else "\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(self.path, line, offset - self._line_starts[line - 1] + 1)

    def token_at(self, offset: int) -> int:
        return bisect_right(self.code.tokens, offset, key=lambda token: token.start) - 1

    def offset(self, place: Place) -> int:
        return self._line_starts[place.line - 1] + place.column - 1


class Project:
    """The files given to lint or port, and the headers and sources around them."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = [_checked(text) for text in paths]
        self.problems: list[Diagnostic] = []
        """With the files given."""
        self._by_real_path: dict[str, Source | None] = {}
        self._headers: dict[Source, dict[str, Source]] = {}
        self._include_folders: dict[Source, list[Path]] = defaultdict(list)
        self._suites: dict[Path, Path | None] = {}
        self._folders = [path for path in self.paths if path.is_dir()]

        files = [path for path in self.paths if not path.is_dir()]
        for folder in self._folders:
            files += _files_in(folder, self.problems)
        # Of a file and a link to it, the file gives the name.
        self.given = dict.fromkeys(self._load_all(sorted(files, key=os.path.islink), self.problems))

        around = dict.fromkeys(path if path.is_dir() else path.parent for path in self.paths)
        roots = {self._suite(folder) or folder: bool(self._suite(folder)) for folder in around}
        self.roots = roots | dict.fromkeys(self._folders, True)
        """The folders around what was given, and whether those under each belong to it."""
        beside = (file for root, deep in roots.items() for file in _files_in(root, [], deep))
        self.sources = list(dict.fromkeys([*self.given, *self._load_all(beside, [])]))
        self._by_name: dict[str, list[Source]] = defaultdict(list)
        for source in self.sources:
            self._by_name[source.path.name].append(source)
        known = set(self.sources)
        for source in self.sources:
            new = [each for each in dict.fromkeys(self.headers_of(source)) if each not in known]
            known.update(new)
            self.sources += new

    def without(self, sources: set[Source]) -> "Project":
        """As if these had not been given."""
        rest = copy.copy(self)
        rest.given = dict.fromkeys(each for each in self.given if each not in sources)
        return rest

    def at(self, path: Path) -> Source | None:
        return self._load(path, []) if os.path.isfile(path) else None

    def header(self, source: Source, name: str) -> Source | None:
        """The tree's own file that an #include means."""
        if source not in self._headers:
            here = source.path.parent
            given = (folder for folder in self._folders if source.path.is_relative_to(folder))
            known = [here, own_headers_for(here), self._suite(here), *given]
            folders = list(dict.fromkeys(filter(None, known)))
            self._headers[source] = {}
            for include in source.includes:
                found = (self.at(absolute(folder / include.name)) for folder in folders)
                if header := next(filter(None, found), None) or self._elsewhere(source, include):
                    self._headers[source][include.name] = header
        return self._headers[source].get(name)

    def include_folders(self, source: Source) -> list[Path]:
        """Those that only an -I brings to the file's includes."""
        return self._include_folders[source] if self.headers_of(source) else []

    def headers_of(self, source: Source) -> list[Source]:
        return list(filter(None, (self.header(source, each.name) for each in source.includes)))

    def unit(self, source: Source) -> list[Source]:
        """The file, and all that it includes of its own tree."""
        found, seen = [source], {source}
        for each in found:
            for header in self.headers_of(each):
                if header not in seen:
                    seen.add(header)
                    found.append(header)
        return found

    @cached_property
    def included(self) -> set[Source]:
        return {header for source in self.sources for header in self.headers_of(source)}

    @cached_property
    def units(self) -> list[list[Source]]:
        """Translation units, which between them hold every file."""
        units = []
        covered: set[Source] = set()
        for source in sorted(self.sources, key=lambda each: each in self.included):
            if source not in covered:
                units.append(self.unit(source))
                covered.update(units[-1])
        return units

    def _elsewhere(self, source: Source, include: Include) -> Source | None:
        """The one file of that name in sight, to which an -I must lead."""
        parts = Path(include.name).parts
        namesakes = self._by_name.get(Path(include.name).name, [])
        is_hips = include.name in forms.HEADERS or include.name.startswith("hip/")
        # Without an -I ours is read, and the tree's would need a Catch2 that is out of sight.
        is_ours = include.name.startswith("hip_test_") and os.path.isfile(COMMON / include.name)
        if is_hips or is_ours or len(namesakes) > _MOST_NAMESAKES:
            return None
        matches = [each for each in namesakes if _ends_with(each.path, parts)]
        if len(matches) != 1 or matches[0] is source:
            return None
        folder = matches[0].path.parents[len(parts) - 1]
        if not include.is_quoted and folder.name not in _INCLUDE_FOLDERS:
            return None  # It is more likely the system's.
        self._include_folders[source].append(folder)
        return matches[0]

    def _suite(self, folder: Path) -> Path | None:
        if folder not in self._suites:
            self._suites[folder] = enclosing_suite(folder)
        return self._suites[folder]

    def _load_all(self, paths: Iterable[Path], problems: list[Diagnostic]) -> list[Source]:
        return list(filter(None, (self._load(path, problems) for path in paths)))

    def _load(self, path: Path, problems: list[Diagnostic]) -> Source | None:
        real = os.path.realpath(path)
        if real not in self._by_real_path:
            self._by_real_path[real] = None
            try:
                content = read_source(path)
            except SourceError as error:
                problems.append(error.diagnostic)
                return None
            if content.startswith(("\udcff\udcfe", "\udcfe\udcff")):
                message = "this file is UTF-16, which compilers cannot read"
                problems.append(warning(Place(path), message, "save it as UTF-8"))
            elif "\0" not in content[:1024]:
                self._by_real_path[real] = Source(path, content)
        return self._by_real_path[real]


def _ends_with(path: Path, parts: tuple[str, ...]) -> bool:
    return len(path.parts) > len(parts) and path.parts[-len(parts) :] == parts


def _is_header(name: str) -> bool:
    return name.lower().endswith(HEADER_SUFFIXES)


def _checked(text: str) -> Path:
    path = absolute(text)
    if not text or not path.exists():
        raise HitError(f"{text}: no such file or folder")
    if not path.is_dir() and not (path.is_file() and (is_source(path) or _is_header(path.name))):
        raise HitError(f"{text} is not a C, C++ or HIP source file")
    return path


def _files_in(root: Path, problems: list[Diagnostic], recursive: bool = True) -> list[Path]:
    tree = walk(root, recursive=recursive)
    problems += tree.problems
    headers = [
        folder / name
        for folder in tree.folders
        for name in os.listdir(folder)
        if _is_header(name) and not name.startswith(".") and os.path.isfile(folder / name)
    ]
    return sorted([*tree.files, *headers])

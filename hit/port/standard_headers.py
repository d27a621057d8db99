"""Includes the standard headers that HIP's own headers once brought with them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hit.port import forms
from hit.port.branches import branch_at
from hit.port.findings import Finding
from hit.port.liveness import is_compiled, may_be_compiled
from hit.port.preamble import at_the_top, before_the_code, is_copied_in
from hit.port.project import Project, Source
from hit.port.scopes import is_declared_at, is_on_the_device
from hit.resources import COMMON
from hit.scan.code import Code

_OF_C = {
    "assert.h": "assert",
    "stdio.h": "printf fprintf sprintf snprintf sscanf puts fopen fflush fgets popen perror",
    "string.h": "memchr memcmp memcpy memmove memset strcasecmp strcat strchr strcmp strcpy strdup"
    " strerror strlen strncasecmp strncat strncmp strncpy strnlen strrchr strstr strtok",
}
_OF_CXX = {
    "atomic": "atomic",
    "chrono": "chrono",
    "deque": "deque",
    "fstream": "fstream ifstream ofstream",
    "functional": "function bind",
    "iomanip": "setw setprecision setfill",
    "iostream": "cout cerr cin clog",
    "memory": "unique_ptr shared_ptr make_unique make_shared",
    "mutex": "mutex lock_guard unique_lock call_once",
    "sstream": "stringstream istringstream ostringstream",
    "stdexcept": "runtime_error logic_error invalid_argument out_of_range",
    "string": "string to_string",
    "thread": "thread this_thread",
    "unordered_map": "unordered_map",
    "vector": "vector",
}
_STREAMS = ("iostream", "fstream", "sstream", "iomanip")
_CATCH2 = ("catch.hpp", "catch2/catch.hpp")
# Headers that can't do without another one.
_ALSO_BROUGHT_BY = {
    "assert.h": ("cassert", *_CATCH2),
    **dict.fromkeys(("functional", "memory", "vector"), _CATCH2),
    "stdio.h": ("cstdio", "string", *_STREAMS),
    "string.h": ("cstring", "memory.h"),
    "atomic": ("future",),
    "chrono": ("thread", "mutex", "future", "condition_variable", *_CATCH2),
    "mutex": ("future", "condition_variable"),
    "stdexcept": _STREAMS,
    "string": ("stdexcept", *_STREAMS, *_CATCH2),
    "thread": ("future",),
}


def missing_standard_headers(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    # A header that includes none of HIP's depends on the files that include it.
    units = [source] if _is_hip(source, project) else _hip_includers(project).get(source, [])
    if not units:
        return
    read = [_always_included(each, project) for each in units]
    files = _with_our_headers(units[0], project)
    is_std_open = any(_opens_std(each.code) for each in files)
    if source.path.suffix == ".c" and "stdbool.h" not in read[0]:
        yield from _missing_bool(source, files)
    for header, words in (_OF_C | _OF_CXX).items():
        enough = {header, *_ALSO_BROUGHT_BY.get(header, ())}
        if all(enough & each for each in read) or (
            header in _OF_CXX and source.path.suffix == ".c"
        ):
            continue
        uses = (
            index
            for word in words.split()
            if code.find(word) and not any(word in each.code.macros for each in files)
            for index in code.find(word)
            if (_is_call(code, index) if header in _OF_C else _is_of_std(code, index, is_std_open))
            and may_be_compiled(code, index, "amd")
            and not _is_included_in_its_branch(source, index, enough)
        )
        if (first := min(uses, default=None)) is not None:
            text = f"#include <{header}>"
            if header in _OF_CXX and code.find("__cplusplus"):
                text = f"#ifdef __cplusplus\n{text}\n#endif"
            message = f"{code.word(first)} needs <{header}>, which HIP's headers no longer include"
            edits = (at_the_top(source, text),)
            yield Finding(source, code.tokens[first].start, message, "include it", edits)


def _missing_bool(source: Source, files: list[Source]) -> Iterator[Finding]:
    """The C file gets the header, also for the headers that it shares with C++."""
    users = [each.code for each in files if each.code.find("bool")]
    is_its_own = any(
        "bool" in code.macros or any(code.word(index + 1) == ";" for index in code.find("bool"))
        for code in users
    )
    if users and not is_its_own:
        message = "in C, bool needs <stdbool.h>, which HIP's headers no longer include"
        edits = (before_the_code(source, ["#include <stdbool.h>"]),)
        yield Finding(source, edits[0].start, message, "include it", edits)


@cache
def _is_hip(source: Source, project: Project) -> bool:
    return any(
        (name.startswith("hip/") or name in forms.HEADERS) and not is_copied_in(each.code, at)
        for each in _with_our_headers(source, project)
        for name, _, at in _includes(each)
    )


@cache
def _hip_includers(project: Project) -> dict[Source, list[Source]]:
    includers = defaultdict(list)
    for source, *headers in project.units:
        for header in headers if _is_hip(source, project) else []:
            includers[header].append(source)
    return includers


@cache
def _always_included(source: Source, project: Project) -> set[str]:
    files = _with_our_headers(source, project)
    return {name for each in files for name, is_read, _ in _includes(each) if is_read}


def _with_our_headers(source: Source, project: Project) -> list[Source]:
    files = project.unit(source)
    for each in list(files):
        for name, *_ in each.includes:
            if not project.header(each, name) and (ours := _ours(Path(name).name, project)):
                files += project.unit(ours)
    return files


@cache
def _ours(name: str, project: Project) -> Source | None:
    return project.at(COMMON / name)


@cache
def _includes(source: Source) -> list[tuple[str, bool | None, int]]:
    """Each header, whether it is read on AMD, and its token."""
    code = source.code
    return [
        (name, is_compiled(code, line.start, "amd"), line.start)
        for line in code.lines
        if line.keyword == "include"
        for name in ["".join(code.words(range(line.start + 2, line.stop))).strip('<">')]
    ]


def _is_included_in_its_branch(source: Source, index: int, headers: set[str]) -> bool:
    around = (branch_at(source.code, at) for name, _, at in _includes(source) if name in headers)
    return any(branch and index in branch.body for branch in around)


@cache
def _opens_std(code: Code) -> bool:
    return any(code.before(index) == "namespace" for index in code.find("std"))


def _is_call(code: Code, index: int) -> bool:
    is_free = code.before(index) not in (".", "->") and code.qualifier(index) in ("", "std")
    is_built_in = code.word(index) != "assert" and is_on_the_device(code, index)
    is_declared = is_declared_at(code, index) and not code.line_of[index]
    return is_free and code.word(index + 1) == "(" and not (is_built_in or is_declared)


def _is_of_std(code: Code, index: int, is_std_open: bool) -> bool:
    if code.before(index) in ("::", ".", "->") or not is_std_open:
        return code.qualifier(index) == "std"
    line = code.line_of[index]
    is_text = line is not None and not line.macro
    return not is_text and (code.is_name(index + 1) or code.word(index + 1) in ("<", "::", "("))

"""Finds the old forms of the tables in one file's code."""

from collections.abc import Iterator
from functools import cache

from hit.port import forms
from hit.port.coordinates import coordinate
from hit.port.findings import Edit, Finding, insert, replace
from hit.port.liveness import may_be_compiled
from hit.port.project import Project, Source
from hit.scan.code import NOWHERE, Code, PreprocessorLine

_RETURN_TYPES = ("hipError_t", "void", "int", "bool", "auto")
_CONDITIONS = ("if", "elif", "ifdef", "ifndef", "undef")


def old_names(source: Source, project: Project) -> Iterator[Finding]:
    yield from _headers(source, project)
    yield from _renames(source, project)
    yield from _for_person(source)


def _headers(source: Source, project: Project) -> Iterator[Finding]:
    for name, start, _ in source.includes:
        if project.header(source, name):
            continue
        if new := forms.HEADERS.get(name):
            edit = Edit(start, start + len(name), new)
            yield Finding(source, start, f"{name} is an old header name", f"include {new}", (edit,))
        elif not may_be_compiled(source.code, source.token_at(start)):
            continue
        elif name in forms.HCC_HEADERS:
            yield Finding(source, start, f"{name} went with hcc", forms.INSTEAD_OF_HCC)
        elif "hcc_detail/" in name:
            yield Finding(source, start, f"{name} went with hcc", "include hip/hip_runtime.h")
        elif "nvcc_detail/" in name:
            yield Finding(source, start, f"{name} is gone", "include hip/hip_runtime.h")


def _renames(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code

    @cache
    def words_on(line: PreprocessorLine) -> set[str]:
        return set(code.words(range(line.start, line.stop)))

    for old, rename in forms.PLATFORM_MACROS.items():
        for index in code.find(old):
            # A line that names both is meant for old and new HIP alike.
            line = code.line_of[index]
            if not (line and rename.new in words_on(line)) and _is_free_name(code, index):
                yield _renamed(source, index, rename)

    for old, rename in (forms.COORDINATES | forms.FUNCTIONS).items():
        uses = [index for index in code.find(old) if _is_use(code, index)]
        # A file that is named after a function which still exists is its test.
        is_tested = rename.why == forms.DEPRECATED and old in source.path.stem
        if not uses or is_tested or _is_own(old, source, project):
            continue
        for index in uses:
            if old in forms.COORDINATES:
                yield coordinate(source, index, rename, project)
            elif old == "hipMallocHost":
                yield _host_allocation(source, index, rename)
            else:
                yield _renamed(source, index, rename)


def _is_free_name(code: Code, index: int) -> bool:
    line = code.line_of[index]
    is_text = line is not None and line.keyword in ("include", "error", "warning")
    is_pasted = "##" in (code.before(index), code.word(index + 1))
    is_member = code.before(index) in (".", "->") or bool(code.qualifier(index))
    return not (is_text or is_pasted or is_member)


def _is_use(code: Code, index: int) -> bool:
    line = code.line_of[index]
    return _is_free_name(code, index) and not (line and line.keyword in _CONDITIONS)


def _is_own(name: str, source: Source, project: Project) -> bool:
    definers = _definers(name, project)
    return bool(definers) and not definers.isdisjoint(project.unit(source))


@cache
def _definers(name: str, project: Project) -> set[Source]:
    return {
        source
        for source in project.sources
        if name in source.code.macros
        or any(source.code.before(index) in _RETURN_TYPES for index in source.code.find(name))
    }


def _renamed(source: Source, index: int, rename: forms.Rename, *more: Edit) -> Finding:
    token = source.code.tokens[index]
    edits = (replace(source.code, index, rename.new), *more)
    message = f"{token.text} {rename.why}"
    return Finding(source, token.start, message, f"write {rename.new}", edits, rename.note)


def _host_allocation(source: Source, index: int, rename: forms.Rename) -> Finding:
    """The new function has flags, which only its C++ template lets a caller leave out."""
    code = source.code
    if code.word(index + 1) != "(" or code.partner[index + 1] == NOWHERE:
        advice = f"use {rename.new}, which takes flags as a third argument"
        return Finding(source, code.tokens[index].start, f"hipMallocHost {rename.why}", advice)
    may_be_c = source.path.suffix in (".c", ".h")
    is_null = code.word(index + 2) in ("nullptr", "NULL", "0")
    if (may_be_c or is_null) and len(code.arguments(index + 1)) == 2:
        end = code.tokens[code.partner[index + 1]].start
        return _renamed(source, index, rename, insert(end, ", hipHostMallocDefault"))
    return _renamed(source, index, rename)


def _for_person(source: Source) -> Iterator[Finding]:
    code = source.code
    for pattern, form in forms.FOR_PERSON.items():
        words = pattern.split()
        at = max(at for at, word in enumerate(words) if word.isidentifier())
        for index in code.find(words[at]):
            is_whole = code.words(range(index - at, index - at + len(words))) == words
            if is_whole and (at > 0 or _is_free_name(code, index)) and may_be_compiled(code, index):
                yield Finding(source, code.tokens[index].start, form.message, form.advice)

"""Finds the old forms of the tables in one file's code."""

import re
from collections.abc import Iterator
from functools import cache

from hit.port import forms
from hit.port.findings import Edit, Finding, insert, replace
from hit.port.project import Project, Source
from hit.scan.code import NOWHERE, Code, Function, PreprocessorLine

_SYMBOL_NAME = re.compile(r'"((?:[A-Za-z_]\w*::)*([A-Za-z_]\w*))"', re.ASCII)
_RETURN_TYPES = ("hipError_t", "void", "int", "bool", "auto")
_NOT_TYPES = ("return", "else", "case", "sizeof", "do")
_CONDITIONS = ("if", "elif", "ifdef", "ifndef", "undef")


def old_names(source: Source, project: Project) -> Iterator[Finding]:
    yield from _headers(source, project)
    yield from _renames(source, project)
    yield from _symbols(source, project)
    yield from _for_person(source)


def is_declared_at(code: Code, index: int) -> bool:
    """Whether a type seems to stand before this name."""
    before = index - 1
    while code.word(before) in ("*", "&") and index - before < 4:
        before -= 1
    is_type = code.is_name(before) and code.word(before) not in _NOT_TYPES
    ends_declarator = code.word(index + 1) in ("=", ";", ",", ")", "(", "[", "{", ">", ":")
    is_product = before < index - 1 and code.word(index + 1) in (";", ",", ")", ">", ":")
    return is_type and ends_declarator and not (is_product and _is_operand(code, before))


def _is_operand(code: Code, index: int) -> bool:
    """In `f(a * n)` the `a`, but not the `T` of `void f(T* n)` or `T* n;`."""
    function = code.function_at(index)
    is_in_body = function is not None and index > function.body
    return is_in_body and code.before(index) not in (";", "{", "}", "const", "unsigned", "static")


def functions_declaring(code: Code, name: str) -> set[Function | None]:
    """None stands for the file's own scope."""
    return {code.function_at(index) for index in code.find(name) if is_declared_at(code, index)}


def _headers(source: Source, project: Project) -> Iterator[Finding]:
    for name, start, _ in source.includes:
        if project.header(source, name):
            continue
        if new := forms.HEADERS.get(name):
            edit = Edit(start, start + len(name), new)
            yield Finding(source, start, f"{name} is an old header name", f"include {new}", (edit,))
        elif name in forms.HCC_HEADERS:
            yield Finding(source, start, f"{name} went with hcc", forms.INSTEAD_OF_HCC)
        elif "hcc_detail/" in name:
            yield Finding(source, start, f"{name} went with hcc", "include hip/hip_runtime.h")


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
        if not uses or _is_own(old, source, project):
            continue
        built_in = rename.new.partition(".")[0]
        hiding = functions_declaring(code, built_in) - {None} if old in forms.COORDINATES else set()
        for index in uses:
            start = code.tokens[index].start
            if code.function_at(index) in hiding:
                advice = f"rename the variable {built_in}, which hides it, and write {rename.new}"
                yield Finding(source, start, f"{old} {rename.why}", advice)
            elif old in forms.COORDINATES:
                yield _coordinate(source, index, rename)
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


def _coordinate(source: Source, index: int, rename: forms.Rename) -> Finding:
    """In HIP 5 `threadIdx.x` is an object, which becomes a number only where a type asks for it."""
    code = source.code
    before, after = code.before(index), code.word(index + 1)
    is_argument = before in ("(", ",") and after in (",", ")")
    callee = code.word(code.parent[index] - 1) if is_argument else ""
    is_deduced = before == "=" and after == ";" and code.word(index - 3) == "auto"
    is_branch = before == "?" and after == ":"
    if callee in ("printf", "min", "max") or is_deduced or is_branch:
        rename = rename._replace(new=f"unsigned({rename.new})")
    if callee in ("min", "max"):
        rename = rename._replace(note=f"{code.word(index)} was a size_t, and is now unsigned")
    return _renamed(source, index, rename)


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


def _symbols(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    declaring = cache(lambda name: functions_declaring(code, name))
    unit = cache(lambda: project.unit(source))
    for function, position in forms.SYMBOL_ARGUMENTS.items():
        for call in code.calls(function):
            arguments = code.arguments(call + 1)
            span = arguments[position] if position < len(arguments) else range(0)
            is_wrapped = len(span) == 4 and code.word(span.start) == "HIP_SYMBOL"
            index = span.start + 2 * is_wrapped
            if (len(span) != 1 and not is_wrapped) or code.tokens[index].kind != "string":
                continue
            start, message = code.tokens[index].start, "since HIP 3.5 a symbol is not a string"
            name = _SYMBOL_NAME.fullmatch(code.word(index))
            if not name or not any(each.code.find(name[2]) for each in unit()):
                advice = "declare the variable in this file, and write HIP_SYMBOL(its name)"
                yield Finding(source, start, message, advice)
            elif (scope := code.function_at(index)) and scope in declaring(name[1]):
                advice = (
                    f"rename the local {name[1]}, which hides it, and write HIP_SYMBOL({name[1]})"
                )
                yield Finding(source, start, message, advice)
            else:
                edit = replace(code, index, name[1] if is_wrapped else f"HIP_SYMBOL({name[1]})")
                yield Finding(source, start, message, f"write HIP_SYMBOL({name[1]})", (edit,))


def _for_person(source: Source) -> Iterator[Finding]:
    code = source.code
    for pattern, form in forms.FOR_PERSON.items():
        words = pattern.split()
        if "memoryType" in words and not _mentions_pointer_attributes(code):
            continue
        at = max(at for at, word in enumerate(words) if word.isidentifier())
        for index in code.find(words[at]):
            is_whole = code.words(range(index - at, index - at + len(words))) == words
            if is_whole and (at > 0 or _is_free_name(code, index)):
                yield Finding(source, code.tokens[index].start, form.message, form.advice)


def _mentions_pointer_attributes(code: Code) -> bool:
    return bool(code.find("hipPointerAttribute_t") or code.find("hipPointerGetAttributes"))

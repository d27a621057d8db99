"""Finds device variables that a call names with a string."""

import re
from collections.abc import Iterator
from functools import cache

from hit.port import forms
from hit.port.findings import Finding, replace
from hit.port.project import Project, Source
from hit.port.scopes import functions_declaring, is_at_namespace_scope
from hit.scan.code import Code

_NAME = re.compile(r'"((?:(?:\w+::)*(\w+)::)?([A-Za-z_]\w*))"', re.ASCII)
_MESSAGE = "since HIP 3.5 a symbol is not a string"
_BY_HAND = "write HIP_SYMBOL(the variable's name) by hand"
_ON_THE_DEVICE = {"__device__", "__constant__", "__managed__"}


def symbols_as_strings(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    if not _symbol_arguments(code) and _all_wrappers(project).isdisjoint(code.vocabulary()):
        return
    files = [each.code for each in project.unit(source)]
    strings = {name for each in files for name in _string_names(each)}
    for argument in _symbol_arguments(code):
        span, is_wrapped = _innermost(code, argument)
        if len(span) == 1 and code.tokens[span.start].kind == "string":
            yield _literal(source, span.start, is_wrapped, files)
        elif span and _ends_as_string(code, span, strings):
            yield Finding(source, code.tokens[span.start].start, _MESSAGE, _BY_HAND)
    for wrapper, position in {each for file in files for each in _wrappers(file)}:
        for span in _arguments_at(code, wrapper, position):
            if span and code.tokens[span[-1]].kind == "string":
                yield Finding(source, code.tokens[span.start].start, _MESSAGE, _BY_HAND)


@cache
def _all_wrappers(project: Project) -> set[str]:
    return {name for source in project.sources for name, _ in _wrappers(source.code)}


@cache
def _symbol_arguments(code: Code) -> list[range]:
    places = forms.SYMBOL_ARGUMENTS.items()
    return [span for name, position in places for span in _arguments_at(code, name, position)]


def _arguments_at(code: Code, function: str, position: int) -> Iterator[range]:
    for call in code.calls(function):
        yield from code.arguments(call + 1)[position : position + 1]


@cache
def _wrappers(code: Code) -> set[tuple[str, int]]:
    """The macros and functions that pass a parameter on as the symbol, and its position."""
    found = set()
    for argument in _symbol_arguments(code):
        span, _ = _innermost(code, argument)
        word = code.word(span.start) if len(span) == 1 else ""
        line, function = code.line_of[argument.start], code.function_at(argument.start)
        if line and word in line.parameters:
            found.add((line.macro, line.parameters[word]))
        elif function and code.word(function.name + 1) == "(":
            for position, parameter in enumerate(code.arguments(function.name + 1)):
                if parameter and code.word(parameter[-1]) == word:
                    found.add((code.word(function.name), position))
    return found


def _innermost(code: Code, span: range) -> tuple[range, bool]:
    """Inside any brackets; and whether they were HIP_SYMBOL's."""
    is_wrapped = False
    while span:
        opener = span.start + (code.word(span.start) == "HIP_SYMBOL")
        if code.word(opener) != "(" or code.partner[opener] != span[-1]:
            break
        is_wrapped |= opener != span.start
        span = range(opener + 1, span[-1])
    return span, is_wrapped


def _ends_as_string(code: Code, span: range, strings: set[str]) -> bool:
    """After a cast, as the second of two literals, in a variable, or made by the preprocessor."""
    last = code.tokens[span[-1]]
    is_made = code.before(span[-1]) == "#" or code.words(span[-3:]) == ["c_str", "(", ")"]
    return last.kind == "string" or last.text in strings or is_made


@cache
def _string_names(code: Code) -> set[str]:
    """The macros and the host's variables that are defined as a string."""
    names = {e.macro for e in code.lines if e.macro and code.tokens[e.stop - 1].kind == "string"}
    for index in code.find("char"):
        name = index + 1
        while code.word(name) in ("*", "const"):
            name += 1
        equals = code.partner[name + 1] + 1 if code.word(name + 1) == "[" else name + 1
        is_string = code.word(equals) == "=" and code.word(equals + 1).startswith('"')
        if is_string and _ON_THE_DEVICE.isdisjoint(code.head_of(name)):
            names.add(code.word(name))
    return names


def _literal(source: Source, index: int, is_wrapped: bool, files: list[Code]) -> Finding:
    code = source.code
    start = code.tokens[index].start
    match = _NAME.fullmatch(code.word(index))
    path, namespace, name = match.groups() if match else ("", "", "")
    visible = {namespace} if namespace else {"", code.namespace_of(index)}
    if not any(visible & _namespaces_of(each, name) for each in files):
        advice = "declare the variable in this file, and write HIP_SYMBOL(its name)"
        return Finding(source, start, _MESSAGE, advice)
    function = code.function_at(index)
    if function and function in functions_declaring(code, path):
        advice = f"rename the local {path}, which hides it, and write HIP_SYMBOL({path})"
        return Finding(source, start, _MESSAGE, advice)
    edit = replace(code, index, path if is_wrapped else f"HIP_SYMBOL({path})")
    return Finding(source, start, _MESSAGE, f"write HIP_SYMBOL({path})", (edit,))


@cache
def _namespaces_of(code: Code, name: str) -> set[str]:
    """Those where the name stands outside any function, class or parameter list."""
    return {
        code.namespace_of(index)
        for index in code.find(name)
        if not code.function_at(index) and is_at_namespace_scope(code, _declarator(code, index))
    }


def _declarator(code: Code, index: int) -> int:
    """In `DECLARE(v)` and `int (*v)(int)`, the bracket."""
    opener = code.parent[index]
    is_macro = code.word(opener - 1).isupper()
    is_pointer = (code.word(opener + 1), opener + 2) == ("*", index)
    return opener if code.word(opener) == "(" and (is_macro or is_pointer) else index

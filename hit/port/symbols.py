"""Finds device variables that a call names with a string."""

import re
from collections.abc import Iterator
from functools import cache

from hit.port import forms
from hit.port.findings import Finding, replace
from hit.port.project import Project, Source
from hit.port.scopes import functions_declaring
from hit.scan.code import Code

_NAME = re.compile(r'"((?:(?:\w+::)*(\w+)::)?([A-Za-z_]\w*))"', re.ASCII)
_MESSAGE = "since HIP 3.5 a symbol is not a string"


def symbols_as_strings(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    arguments = [
        span
        for function, position in forms.SYMBOL_ARGUMENTS.items()
        for call in code.calls(function)
        for span in code.arguments(call + 1)[position : position + 1]
    ]
    files = [each.code for each in project.unit(source)] if arguments else []
    string_macros = {name for each in files for name in _string_macros(each)}
    for argument in arguments:
        span, is_wrapped = _innermost(code, argument)
        if len(span) == 1 and code.tokens[span.start].kind == "string":
            yield _literal(source, span.start, is_wrapped, files)
        elif span and _ends_as_string(code, span, string_macros):
            advice = "write HIP_SYMBOL(the variable's name) by hand"
            yield Finding(source, code.tokens[span.start].start, _MESSAGE, advice)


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


def _ends_as_string(code: Code, span: range, string_macros: set[str]) -> bool:
    """After a cast, as the second of two literals, or made by the preprocessor."""
    last = code.tokens[span[-1]]
    return last.kind == "string" or last.text in string_macros or code.before(span[-1]) == "#"


def _string_macros(code: Code) -> Iterator[str]:
    for line in code.lines:
        if line.macro and code.tokens[line.stop - 1].kind == "string":
            yield line.macro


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
    """Those where the name stands outside any function."""
    return {code.namespace_of(index) for index in code.find(name) if not code.function_at(index)}

"""Finds code that hcc took and today's compilers reject. All of it needs a person."""

import re
from collections.abc import Iterator

from hit.port.blocks import has_block
from hit.port.findings import Finding
from hit.port.programs import main_of
from hit.port.project import Source
from hit.scan.code import Code, Function

_DIRECTED_ROUNDING = re.compile(r"__(?:[fd](?:add|sub|mul|div|rcp|sqrt)|fmaf?)_r[duz]")
_ARCHITECTURE_MACRO = re.compile(r"__HIP_ARCH_GFX\w+__")
_DEVICE_ONLY_MATH = re.compile(
    r"(?:erfc?inv|erfcx|normcdf(?:inv)?|r?norm[34]d|rnorm|rcbrt|rhypot|sincospi|cyl_bessel_i[01])f?"
)
_VECTOR_TYPE = re.compile(r"(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]")
_PLAIN_HEAD = {"static", "inline", "__host__", "void", "bool", "int", "float", "double"}
_ENDS_OPERAND = (")", ";", ",", "=", "&", "|", "?")


def hcc_dialect(source: Source) -> Iterator[Finding]:
    code = source.code

    def finding(index: int, message: str, advice: str) -> Finding:
        return Finding(source, code.tokens[index].start, message, advice)

    def uses(pattern: re.Pattern[str]) -> list[int]:
        names = filter(pattern.fullmatch, code.vocabulary())
        return sorted(index for name in names for index in code.find(name))

    if not code.find("OCML_BASIC_ROUNDED_OPERATIONS"):
        for index in uses(_DIRECTED_ROUNDING)[:1]:
            message = f"AMD's HIP no longer declares {code.word(index)} and its like"
            yield finding(index, message, "keep to the _rn forms, or exclude amd")
    for index in uses(_ARCHITECTURE_MACRO):
        if _is_first_on_its_line(code, index):
            message = f"{code.word(index)} went with hcc, so the code under it is never compiled"
            yield finding(
                index, message, "drop the condition, or test __gfx906__ inside the kernel"
            )
    for index in _calls_on_the_host(code, uses(_DEVICE_ONLY_MATH))[:1]:
        message = f"AMD's HIP now has {code.word(index)} and its like only on the device"
        yield finding(index, message, "call it in a kernel, or compute the value with <cmath>")
    for index in _vectors_as_conditions(code, uses(_VECTOR_TYPE))[:1]:
        message = f"vector types such as that of {code.word(index)} have lost <, >, !, && and ||"
        yield finding(index, message, "test their components")
    if source.path.suffix == ".c" and _is_built_as_c(source):
        for index in code.find("__global__")[:1]:
            message = "hipcc now compiles a .c file as C, which has no kernels"
            yield finding(index, message, "rename the file to .cpp")


def _is_first_on_its_line(code: Code, index: int) -> bool:
    line = code.line_of[index]
    start = line.start if line else index
    return not any(
        _ARCHITECTURE_MACRO.match(code.word(each)) for each in range(index - 1, start, -1)
    )


def _is_built_as_c(source: Source) -> bool:
    """A program with no block gets one that says otherwise."""
    directives = source.parsed.directives
    parts = (part for each in directives for part in (each.words, *each.sections.values()))
    is_told = any(word.text.startswith("-x") for part in parts for word in part)
    return not is_told and (has_block(source) or not main_of(source))


def _calls_on_the_host(code: Code, uses: list[int]) -> list[int]:
    """Those in functions that are plainly host code, unless the file has its own of that name."""
    own = {code.word(function.name) for function in code.functions} | code.macros
    return [
        index
        for index in uses
        if code.word(index) not in own
        and code.word(index + 1) == "("
        and not code.line_of[index]
        and code.before(index) not in (".", "->", "::")
        and (function := code.function_at(index))
        and set(code.head_of(function.name)) <= _PLAIN_HEAD
        and not code.find_between("__device__", function.name, index)
    ]


def _vectors_as_conditions(code: Code, types: list[int]) -> list[int]:
    variables: set[tuple[Function | None, str]] = set()
    for index in types:
        while code.is_name(index + 1) and not _VECTOR_TYPE.fullmatch(code.word(index + 1)):
            variables.add((code.function_at(index), code.word(index + 1)))
            is_list = code.word(index + 2) == "," and code.word(index + 4) in (",", ";")
            if not is_list:
                break
            index += 2
    return sorted(
        index
        for name in {name for _, name in variables}
        for index in code.find(name)
        if (function := code.function_at(index), name) in variables
        and (_is_condition(code, index) or (function, _compared_with(code, index)) in variables)
    )


def _compared_with(code: Code, index: int) -> str:
    """In `(a <= b)`, the `b`."""
    other = index + 2 + (code.word(index + 2) == "=")
    is_whole = code.before(index) == "(" and code.word(other + 1) == ")"
    return code.word(other) if is_whole and code.word(index + 1) in ("<", ">") else ""


def _is_condition(code: Code, index: int) -> bool:
    following = code.word(index + 1) + code.word(index + 2)
    is_negated = code.before(index) == "!" and code.word(index + 1) in _ENDS_OPERAND
    return is_negated or (code.before(index) == "(" and following in ("&&", "||"))

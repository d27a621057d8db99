"""Finds the device functions that today's compilers lack."""

import re
from collections.abc import Iterator

from hit.port.branches import Vendor
from hit.port.findings import Finding, insert, replace
from hit.port.liveness import may_be_compiled
from hit.port.preamble import definitions
from hit.port.project import Project, Source
from hit.port.scopes import is_declared_at
from hit.scan.code import Code

_DIRECTED_ROUNDING = re.compile(r"__(?:[fd](?:add|sub|mul|div|rcp|sqrt)|fmaf?)_r[duz]")
_DEVICE_ONLY_MATH = re.compile(
    r"(?:erfc?inv|erfcx|normcdf(?:inv)?|r?norm[34]d|rnorm|rcbrt|rhypot|sincospi|cyl_bessel_i[01])f?"
)
_VOTE = re.compile(r"__(?:any|all|ballot)")
_PLAIN_HEAD = {"static", "inline", "__host__", "void", "bool", "int", "float", "double"}


def lost_intrinsics(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code

    def uses(pattern: re.Pattern[str], vendor: Vendor) -> list[int]:
        """Unless the tree has its own of that name."""
        names = [name for name in code.vocabulary() if pattern.fullmatch(name)]
        own = set().union(*(_defined_in(each.code) for each in project.unit(source) if names))
        found = (index for name in names if name not in own for index in code.calls(name))
        return sorted(index for index in found if may_be_compiled(code, index, vendor))

    if not code.find("OCML_BASIC_ROUNDED_OPERATIONS"):
        for index in uses(_DIRECTED_ROUNDING, "amd")[:1]:
            if edits := definitions("directed_roundings", source, project):
                message = f"AMD's HIP no longer declares {code.word(index)} and its like"
                yield Finding(source, code.tokens[index].start, message, "define them", edits)
    for index in [each for each in uses(_DEVICE_ONLY_MATH, "amd") if _is_on_host(code, each)][:1]:
        message = f"AMD's HIP now has {code.word(index)} and its like only on the device"
        advice = "call it in a kernel, or compute the value with <cmath>"
        yield Finding(source, code.tokens[index].start, message, advice)
    for index in uses(_VOTE, "nvidia"):
        if not code.qualifier(index) and (code.line_of[index] or not is_declared_at(code, index)):
            yield _vote(source, index, project)


def _defined_in(code: Code) -> set[str]:
    return {code.word(function.name) for function in code.functions} | code.macros


def _vote(source: Source, index: int, project: Project) -> Finding:
    code, token = source.code, source.code.tokens[index]
    message, new = f"{token.text} is gone in CUDA 13", f"{token.text}_sync"
    fallback = definitions("sync_votes", source, project)
    words = {word for each in project.unit(source) for word in each.code.vocabulary()}
    if fallback and words & {"__any_sync", "__all_sync", "__ballot_sync"}:
        # The fallback would take the masks from those too.
        return Finding(source, token.start, message, f"call {new}, as the file does elsewhere")
    mask = insert(code.tokens[index + 1].end, "__activemask(), ")
    edits = (replace(code, index, new), mask, *fallback)
    return Finding(source, token.start, message, f"call {new}", edits)


def _is_on_host(code: Code, index: int) -> bool:
    """Whether it is in a function that is plainly host code."""
    function = code.function_at(index)
    if function is None or code.line_of[index] or code.before(index) == "::":
        return False
    is_plain = set(code.head_of(function.name)) <= _PLAIN_HEAD
    return is_plain and not code.find_between("__device__", function.name, index)

"""Finds a file's kernels, and the edits that drop an old kernel's hipLaunchParm."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from hit.port.findings import Edit, delete_with_line
from hit.scan.code import NOWHERE, Code
from hit.scan.launches import OldKernel, old_kernels

_ATTRIBUTES = ("__launch_bounds__", "__attribute__", "__declspec", "decltype", "alignas")
_LONGEST_HEAD = 48


@dataclass(frozen=True)
class Declaration:
    """A declaration or a definition of a kernel."""

    name: int
    namespace: str
    parameter_count: int
    is_old: bool = False
    is_definition: bool = False
    is_static: bool = False
    has_c_name: bool = False
    dummy_name: str = ""
    edits: tuple[Edit, ...] = ()
    obstacle: str = ""
    """Why its hipLaunchParm must stay."""


@cache
def declarations(code: Code) -> list[Declaration]:
    old = old_kernels(code)
    dummies = {kernel.dummy_name for kernel in old}
    uses = {name: _uses(code, name, dummies) for name in {code.word(each) for each in dummies}}
    ends = sorted(code.find("{") + code.find(";"))
    found = {kernel.name: _old(code, kernel, ends, uses) for kernel in old}
    for index in code.find("__global__"):
        opener = _parameters_after(code, index)
        if opener != NOWHERE and (name := code.name_before(opener)) not in found:
            found[name] = Declaration(name, _namespace(code, name), len(code.arguments(opener)))
    return list(found.values())


def _uses(code: Code, name: str, dummies: set[int]) -> list[int]:
    """Where the name may mean a kernel's hipLaunchParm."""
    return [
        index
        for index in code.find(name)
        if index not in dummies and code.before(index) not in (".", "->")
    ]


@cache
def free_in_macros(code: Code) -> set[str]:
    """The names that macros take from wherever they are used."""
    return {
        code.word(index)
        for line in code.lines
        if line.macro
        for index in range(line.start + 3, line.stop)
        if code.word(index) not in line.parameters
        and code.before(index) not in (".", "->", "hipLaunchParm")
    }


def _namespace(code: Code, name: int) -> str:
    return code.qualifier(name) or code.namespace_of(name)


def _parameters_after(code: Code, index: int) -> int:
    stop = min(index + _LONGEST_HEAD, len(code.tokens))
    for each in code.top_level(range(index + 1, stop)):
        if code.word(each) in (";", "{") or code.line_of[each] is not code.line_of[index]:
            break
        if code.word(each) == "(" and code.word(each - 1) not in _ATTRIBUTES:
            is_whole = code.partner[each] != NOWHERE and code.name_before(each) != NOWHERE
            return each if is_whole else NOWHERE
    return NOWHERE


def _old(code: Code, kernel: OldKernel, ends: list[int], uses: dict[str, list[int]]) -> Declaration:
    name, line = code.word(kernel.name), code.line_of[kernel.name]
    dummy_name = code.word(kernel.dummy_name)

    at = bisect_left(ends, code.partner[kernel.parameters])
    end = ends[at] if at < len(ends) else NOWHERE
    is_definition = code.word(end) == "{"
    stop = code.partner[end] if is_definition else end
    if stop == NOWHERE:
        stop = len(code.tokens)

    obstacle = ""
    if line and (name in line.parameters or code.before(kernel.name) == "##" or end >= line.stop):
        obstacle = "a macro declares the kernel"
    elif bisect_left(uses[dummy_name], kernel.name) < bisect_left(uses[dummy_name], stop):
        obstacle = f"{name} uses its parameter {dummy_name}"

    head = code.head_of(kernel.name)
    with_comma = range(
        kernel.dummy.start, kernel.dummy.stop + (code.word(kernel.dummy.stop) == ",")
    )
    return Declaration(
        kernel.name,
        _namespace(code, kernel.name),
        len(code.arguments(kernel.parameters)),
        is_old=True,
        is_definition=is_definition,
        is_static="static" in head,
        has_c_name='"C"' in head or code.word(code.parent[kernel.name] - 1) == '"C"',
        dummy_name=dummy_name,
        edits=tuple(delete_with_line(code, with_comma)),
        obstacle=obstacle,
    )

"""Which branches of a file's `#if`s are compiled, on today's HIP for AMD or for NVIDIA."""

import operator
import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from hit.scan.code import Code, PreprocessorLine

Vendor = Literal["amd", "nvidia"]
Truth = bool | None
"""None if a macro that we don't know decides."""

# The old names count as the new ones, which port gives them.
_OF_VENDOR = {
    "amd": ("__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__", "__HIP_ROCclr__", "__HIP_VDI__"),
    "nvidia": ("__HIP_PLATFORM_NVIDIA__", "__HIP_PLATFORM_NVCC__", "__NVCC__", "__CUDACC__"),
}
_OF_COMPILER = {"amd": ("__HIP__", "__HIP_CLANG_ONLY__", "HT_AMD"), "nvidia": ("HT_NVIDIA",)}
_EVERYWHERE = {"HIP_VERSION_MAJOR": 7, "HIP_VERSION": 70200000, "__linux__": 1, "_WIN32": 0}
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "==": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "!=": operator.ne},
}
_LONGEST_CONDITION = 200


@dataclass(eq=False)
class Branch:
    """The lines from an `#if`, `#elif` or `#else` to the next of its group."""

    line: PreprocessorLine
    stop: int
    group: list["Branch"]
    outer: "Branch | None"

    @property
    def body(self) -> range:
        return range(self.line.stop, self.stop)


def is_of_hcc(name: str) -> bool:
    """Whether only hcc, or the hipcc of its day, defined this macro."""
    return name in ("__HCC__", "__hcc_workweek__") or name.startswith("__HIP_ARCH_GFX")


@cache
def branches(code: Code) -> list[Branch]:
    found: list[Branch] = []
    inner: Branch | None = None
    for line in code.lines:
        if line.keyword in ("if", "ifdef", "ifndef"):
            inner = Branch(line, len(code.tokens), [], inner)
        elif inner and line.keyword in ("elif", "else", "endif"):
            inner.stop = line.start
            if line.keyword == "endif":
                inner = inner.outer
                continue
            inner = Branch(line, len(code.tokens), inner.group, inner.outer)
        else:
            continue
        inner.group.append(inner)
        found.append(inner)
    return found


def branch_at(code: Code, index: int) -> Branch | None:
    """The innermost one. A condition lies outside its own branch."""
    at = bisect_right(branches(code), index, key=lambda branch: branch.line.stop)
    branch = branches(code)[at - 1] if at else None
    while branch and index >= branch.stop:
        branch = branch.outer
    return branch


def is_guard(code: Code, branch: Branch) -> bool:
    """Whether it only keeps what it defines from being defined twice."""
    line, first = branch.line, code.line_of[branch.line.stop] if branch.body else None
    words = code.words(range(line.start + 1, line.stop))
    is_negated = words[0] == "ifndef" or words[:3] == ["if", "!", "defined"]
    return is_negated and len(words) <= 6 and first is not None and first.macro in words[1:]


@cache
def macros_of(code: Code, vendor: Vendor) -> dict[str, int]:
    """Their values, with 0 for those that are not defined."""
    known = {
        name: int(owner == vendor)
        for table in (_OF_VENDOR, _OF_COMPILER)
        for owner, names in table.items()
        for name in names
    }
    if vendor == "amd":
        known["__CUDA_ARCH__"] = 0
    else:
        known |= dict.fromkeys(("CUDA_VERSION", "CUDART_VERSION"), 13000)
        known["__CUDACC_VER_MAJOR__"] = 13
        # HIP's header for NVIDIA names each release so, as in CUDA_12000.
        known |= {n: int(n[5:]) for n in code.vocabulary() if re.fullmatch("CUDA_[0-9]{4,5}", n)}
    of_hcc = dict.fromkeys(filter(is_of_hcc, code.vocabulary() - code.macros), 0)
    return {**known, **of_hcc, **_EVERYWHERE, "__cplusplus": 201703}


def taken(code: Code, group: list[Branch], macros: Mapping[str, int]) -> dict[Branch, Truth]:
    truths: dict[Branch, Truth] = {}
    is_open: Truth = True
    for branch in group:
        line = branch.line
        holds: Truth = True
        if line.keyword != "else" and not is_guard(code, branch):
            span = range(line.start + 2, line.stop)
            holds = _truth(code, span, macros) if len(span) < _LONGEST_CONDITION else None
            holds = _not(holds) if line.keyword == "ifndef" else holds
        truths[branch] = all_of([is_open, holds])
        is_open = all_of([is_open, _not(holds)])
    return truths


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def all_of(truths: list[Truth]) -> Truth:
    return False if False in truths else None if None in truths else True


def _truth(code: Code, span: range, macros: Mapping[str, int]) -> Truth:
    for sign in "|&":
        cuts = [i for i in code.top_level(span) if code.words(range(i, i + 2)) == [sign, sign]]
        if cuts:
            edges = zip([span.start, *(cut + 2 for cut in cuts)], [*cuts, span.stop], strict=True)
            parts = [_truth(code, range(*edge), macros) for edge in edges]
            return all_of(parts) if sign == "&" else _not(all_of(list(map(_not, parts))))
    words = code.words(span)
    if words[:1] == ["("] and code.partner[span.start] == span[-1]:
        return _truth(code, span[1:-1], macros)
    if words[:1] == ["defined"] and len(words) in (2, 4):
        return _truth(code, span[len(words) // 2 :][:1], macros)
    if words[:1] == ["!"]:
        return _not(_truth(code, span[1:], macros))
    ends = [
        int(w) if w.isdecimal() and len(w) < 20 else macros.get(w) for w in words[:1] + words[-1:]
    ]
    if not ends or ends[0] is None or ends[1] is None:
        return None
    compare = _COMPARISONS.get("".join(words[1:-1]))
    return bool(ends[0]) if len(words) == 1 else compare and bool(compare(ends[0], ends[1]))

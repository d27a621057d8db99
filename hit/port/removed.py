"""Ports the members, types and signatures that HIP changed, so that HIP 5 and HIP 7 take them."""

import re
from collections.abc import Iterator

from hit.port.branches import branch_at
from hit.port.findings import Edit, Finding, delete, insert, replace, replace_all
from hit.port.liveness import may_be_compiled
from hit.port.preamble import definitions
from hit.port.project import Project, Source
from hit.port.scopes import declarators, has_type, is_declared_at, operand_start
from hit.scan.code import NOWHERE, Code

# How many results each function has, which its kernel follows.
_OCCUPANCY = {
    "hipOccupancyMaxPotentialBlockSize": 2,
    "hipOccupancyMaxActiveBlocksPerMultiprocessor": 1,
    "hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": 1,
}
_UNSIGNED = ("uint32_t", "uint", "unsigned")
_SURFACES = [
    f"surf{shape}{layered}{access}"
    for shape in ("1D", "2D", "3D", "Cubemap")
    for layered in ("", "Layered")
    for access in ("read", "write")
]
_OF_OPENGL = ("hipGLGetDevices", "hipGraphicsGLRegisterBuffer", "hipGraphicsGLRegisterImage")

_Found = Iterator[tuple[int, str, str, tuple[Edit, ...]]]
"""Each has a token, a message, advice and edits."""


def removed_forms(source: Source, project: Project) -> Iterator[Finding]:
    of_types = (_architectures, _memory_types, _arrays)
    for find in (*of_types, _occupancy, _api_versions, _boundary_modes, _opengl):
        for index, message, advice, edits in find(source, project):
            if may_be_compiled(source.code, index):
                yield Finding(source, source.code.tokens[index].start, message, advice, edits)


def _members(name: str, new: str, owner: str, source: Source, project: Project) -> list[int]:
    """The uses of a member of HIP's struct `owner`, unless another branch has its `new` name."""
    code = source.code
    uses = [index for index in code.find(name) if code.before(index) in (".", "->")]
    uses = [index for index in uses if not _is_beside(code, index, new)]
    is_also_the_trees = bool(uses) and any(
        is_declared_at(each.code, index)
        and each.code.word(each.code.parent[index]) == "{"
        and {"struct", "class", "union"} & {*each.code.head_of(each.code.parent[index])}
        for each in project.unit(source)
        for index in each.code.find(name)
    )
    return [index for index in uses if not is_also_the_trees or has_type(code, index - 2, owner)]


def _is_beside(code: Code, index: int, member: str) -> bool:
    own = branch_at(code, index)
    others = [each for each in own.group if each is not own] if own else []
    uses = (at for each in others for at in code.find_between(member, each.line.stop, each.stop))
    return any(code.before(at) in (".", "->") for at in uses)


def _architectures(source: Source, project: Project) -> _Found:
    code, message = source.code, "gcnArch is gone in HIP 6"
    for index in _members("gcnArch", "gcnArchName", "hipDeviceProp_t", source, project):
        start = operand_start(code, index)
        is_assigned = code.word(index + 1) == "=" and code.word(index + 2) != "="
        if start == NOWHERE or is_assigned or code.before(start) == "&" != code.word(start - 2):
            yield index, message, "use gcnArchName, which is a string", ()
            continue
        call = insert(code.tokens[start].start, "gcnArchOf("), replace(code, index, "gcnArchName)")
        yield index, message, "read gcnArchName", call + definitions("gcn_arch", source, project)


def _memory_types(source: Source, project: Project) -> _Found:
    code = source.code
    uses = _members("memoryType", "type", "hipPointerAttribute_t", source, project)
    files = project.unit(source) if uses else []
    if not any(each.code.find("hipPointerAttribute_t") for each in files):
        return
    message = ".memoryType of pointer attributes is .type since HIP 6"
    for index in uses:
        if _meets_a_number(code, index):
            yield index, message, "use the names of its values, which are numbered anew", ()
        else:
            edit = replace(code, index, "HIP_MEMORY_TYPE")
            yield (
                index,
                message,
                "choose by HIP's version",
                (edit, *definitions("memory_type", source, project)),
            )


def _meets_a_number(code: Code, member: int) -> bool:
    start = operand_start(code, member)
    after = "".join(code.words(range(member + 1, member + 4)))
    before = " ".join(code.words(range(start - 3, start))) if start != NOWHERE else ""
    return bool(
        re.match(r"(?:[=!<>]=|[=<>])\d", after) or re.search(r"\b\d+ [=!<>](?: =)?$", before)
    )


def _arrays(source: Source, _: Project) -> _Found:
    code, message = source.code, "the struct hipArray is opaque since HIP 6"
    for index in code.find("hipArray"):
        before = code.before(index)
        is_type = code.word(index + 1) == "*" and before not in ("struct", ".", "->", "define")
        if not is_type or "hipArray" in code.macros:
            continue
        names = declarators(code, index)
        if not names and code.word(index + 2) not in ("*", "&", ")", ",", ">", "#", ""):
            continue
        stars = [index + 1, *(name - 1 for name in names[1:])]
        if all(code.word(star) == "*" for star in stars):
            new = "hipArray_const_t" if before == "const" else "hipArray_t"
            gap = " " if code.is_name(index + 2) else ""
            head = Edit(
                code.tokens[index - (before == "const")].start,
                code.tokens[index + 2].start if gap else code.tokens[index + 1].end,
                new + gap,
            )
            if not {"/", "#"} & {*code.text[head.start : head.stop]}:
                others = (
                    edit for star in stars[1:] for edit in delete(code, range(star, star + 1))
                )
                yield index, message, f"write {new}", (head, *others)
    for arrow in code.find("->") if code.find("hipArray") or code.find("hipArray_t") else []:
        if has_type(code, arrow - 1, "hipArray", "hipArray_t"):
            yield arrow + 1, message, "keep the value yourself, or ask hipArrayGetInfo", ()


def _occupancy(source: Source, _: Project) -> _Found:
    code = source.code
    for name, results in _OCCUPANCY.items():
        for index in code.find(name):
            near = range(index + 1, min(index + 32, len(code.tokens)))
            openers = (i for i in near if code.word(i) == "(" and code.name_before(i) == index)
            opener = next(openers, NOWHERE)
            if opener == NOWHERE or code.partner[opener] == NOWHERE:
                continue
            arguments = code.arguments(opener)
            edits = [e for span in arguments[:results] for e in _as_int_pointer(source, span)]
            if edits:
                yield index, f"{name} now gives its results as int", "pass an int*", tuple(edits)
            for kernel in arguments[results : results + 1]:
                if len(kernel) == 1 and has_type(code, kernel.start, "hipFunction_t"):
                    new = name.replace("hip", "hipModule")
                    edit = replace_all(code, range(index, opener), new)
                    yield index, f"{name} no longer takes a hipFunction_t", f"call {new}", (edit,)


def _as_int_pointer(source: Source, span: range) -> list[Edit]:
    code = source.code
    words = code.words(span)
    if words[:1] == ["("] or words[:2] == ["reinterpret_cast", "<"]:
        start = span.start + 1 + (words[0] != "(")
        stop = start + 1 + (code.word(start + 1) == "int")
        is_old = code.word(start) in _UNSIGNED and code.word(stop) == "*"
        return [replace_all(code, range(start, stop), "int")] if is_old else []
    is_variable = len(words) == 1 or (words[:1] == ["&"] and len(words) == 2)
    if not is_variable or not has_type(code, span[-1], *_UNSIGNED):
        return []
    return [insert(code.tokens[span.start].start, "(int*)")]


def _api_versions(source: Source, project: Project) -> _Found:
    code = source.code
    for index in code.calls("hipCtxGetApiVersion"):
        for span in filter(None, code.arguments(index + 1)[1:2]):
            name = span[-1]
            is_signed = has_type(code, name, "int", "int32_t") and not has_type(
                code, name, *_UNSIGNED
            )
            if is_signed and code.word(span.start) in ("&", code.word(name)):
                edits = (
                    insert(code.tokens[span.start].start, "HIP_API_VERSION_POINTER("),
                    insert(code.tokens[name].end, ")"),
                    *definitions("api_version", source, project),
                )
                message = "hipCtxGetApiVersion gives an unsigned since HIP 7"
                yield index, message, "choose by HIP's version", edits


def _boundary_modes(source: Source, project: Project) -> _Found:
    code = source.code
    for index in (index for name in _SURFACES for index in code.calls(name)):
        mode = code.partner[index + 1] - 1
        is_given = code.word(mode).startswith("hipBoundaryMode") and code.word(mode - 1) == ","
        if is_given and code.word(index) != "surf1Dread" and may_be_compiled(code, index, "amd"):
            gap = "" if code.tokens[mode - 1].end < code.tokens[mode].start else " "
            edits = (
                replace(code, mode - 1, gap),
                replace(code, mode, f"HIP_BOUNDARY_MODE({code.word(mode)})"),
                *definitions("boundary_mode", source, project),
            )
            message = f"AMD's {code.word(index)} no longer takes a boundary mode"
            yield mode, message, "pass it only on NVIDIA", edits


def _opengl(source: Source, project: Project) -> _Found:
    code = source.code
    for index in sorted(index for name in _OF_OPENGL for index in code.calls(name))[:1]:
        headers = (name for each in project.unit(source) for name, *_ in each.includes)
        if "hip/hip_gl_interop.h" not in headers:
            message = f"HIP 6 moved {code.word(index)} to hip/hip_gl_interop.h"
            yield index, message, "include it there", definitions("gl_interop", source, project)

"""Ports old kernels and their launches together.

A kernel's declarations, its launches and the macros that launch it form a family. A family changes
whole, or, if any member has an obstacle, not at all.
"""

from collections import defaultdict
from collections.abc import Iterator

from hit.port.declarations import Declaration
from hit.port.families import Member, Members, Obstacle, Unit
from hit.port.findings import Finding
from hit.port.programs import main_of
from hit.port.project import Project, Source
from hit.scan.discovery import is_source
from hit.scan.launches import old_kernels


def old_launches(project: Project) -> Iterator[Finding]:
    members: Members = {}
    undefined: dict[tuple[str, str], list[Member]] = defaultdict(list)
    out_of_sight: dict[str, Source] = {}
    for files in project.units:
        if any(
            each.code.find("hipLaunchParm") or each.code.find("hipLaunchKernel") for each in files
        ):
            unit = Unit(files, members)
            out_of_sight |= unit.out_of_sight
            for name, by_namespace in unit.kernels.items():
                for namespace, overloads in by_namespace.items():
                    if overloads.old and not overloads.is_defined:
                        undefined[namespace, name].append(overloads.old)
    _join_across_units(members, undefined)
    _block_those_loaded_by_name(project, members)
    _block_those_launched_unseen(members, out_of_sight)

    families: dict[Member, list[Member]] = defaultdict(list)
    for member in members.values():
        families[member.family()].append(member)
    for family in families.values():
        obstacle = _obstacle_of(family, project)
        yield from (_finding(each, obstacle) for each in family if each.source in project.given)
    for source in project.given:
        yield from _other_dummies(source)


def _join_across_units(members: Members, undefined: dict[tuple[str, str], list[Member]]) -> None:
    """Any definition with a prototype's name may be the one that it is linked with."""
    for first, *others in undefined.values():
        for other in others:
            other.join(first)
    for member in members.values():
        declaration = member.declaration
        if declaration and declaration.is_definition and not declaration.is_static:
            key = (declaration.namespace, member.source.code.word(member.index))
            if key in undefined:
                member.join(undefined[key][0])


def _block_those_loaded_by_name(project: Project, members: Members) -> None:
    loaders = [each for each in project.sources if each.code.find("hipModuleGetFunction")]
    strings = {
        token.text.strip('"'): source
        for source in loaders
        for token in source.code.tokens
        if token.kind == "string"
    }
    for member in members.values():
        name = member.source.code.word(member.index)
        if member.declaration and member.declaration.has_c_name and name in strings:
            member.block(f"{name} is also loaded from a module", strings[name])


def _block_those_launched_unseen(members: Members, out_of_sight: dict[str, Source]) -> None:
    """An -I that we can't follow may bring any header to such a launch."""
    for member in members.values():
        name = member.source.code.word(member.index)
        if member.declaration and name in out_of_sight and not is_source(member.source.path):
            member.block(f"a launch that shows no header may mean this {name}", out_of_sight[name])


def _obstacle_of(family: list[Member], project: Project) -> Obstacle | None:
    for member in family:
        if member.source not in project.given:
            member.block(f"{member.source.path.name} must change too, and was not given")
        elif not member.declaration and not member.has_kernel:
            member.block("no use of this macro is in sight")
    kernels = [(member, member.declaration) for member in family if member.declaration]
    if kernels:
        first = kernels[0][0]
        name = first.source.code.word(first.index)
        if not any(declaration.is_definition for _, declaration in kernels):
            first.block(f"the definition of {name} is out of sight")
        is_private = all(_is_private(each.source, its) for each, its in kernels)
        if len(kernels) == len(family) and not is_private:
            first.block(f"no launch of {name} is in sight")
    return next((member.obstacle for member in family if member.obstacle), None)


def _is_private(source: Source, kernel: Declaration) -> bool:
    """Whether a kernel that nothing names is surely never launched."""
    return bool(main_of(source)) and not kernel.has_c_name and not source.code.find("##")


def _finding(member: Member, obstacle: Obstacle | None) -> Finding:
    source = member.source
    offset = source.code.tokens[member.index].start
    if member.declaration:
        message = (
            f"{source.code.word(member.index)} takes a hipLaunchParm, which nothing passes now"
        )
        advice = "drop it, and launch with hipLaunchKernelGGL"
    else:
        message = "the hipLaunchKernel macro is gone, and a function has its name"
        advice = "write hipLaunchKernelGGL, and drop the kernel's hipLaunchParm"
    if not obstacle:
        return Finding(source, offset, message, advice, member.edits)
    other = obstacle.source.path.name if obstacle.source is not source else ""
    cause = f"{obstacle.cause} (in {other})" if other not in obstacle.cause else obstacle.cause
    return Finding(source, offset, message, f"{advice}, by hand: {cause}")


def _other_dummies(source: Source) -> Iterator[Finding]:
    code = source.code
    in_kernels = {index for kernel in old_kernels(code) for index in kernel.dummy}
    for index in code.find("hipLaunchParm"):
        if index not in in_kernels:
            advice = "drop it by hand, here and from the kernel that it is meant for"
            yield Finding(source, code.tokens[index].start, "hipLaunchParm is obsolete", advice)

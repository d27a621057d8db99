"""Ports old kernels and their launches together.

A kernel's declarations, its launches and the macros that launch it form a family. A family changes
whole, or, if any member has an obstacle, not at all.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hit.port.declarations import Declaration, declarations, free_in_macros
from hit.port.findings import Edit, Finding, insert, replace
from hit.port.programs import main_of
from hit.port.project import Project, Source
from hit.scan.code import NOWHERE, Code
from hit.scan.launches import classify_launches, kernel_named_by, old_kernels

_LAUNCH_SETTINGS = 5
_OUR_KERNELS = ("vectorADD", "vectorADDReverse")  # Our test_common.h has them in both forms.
_QUERIES = ("hipFuncGet", "hipFuncSet", "hipOccupancy", "hipKernelNameRef")


class Obstacle(NamedTuple):
    cause: str
    source: Source


@dataclass(eq=False)
class Member:
    source: Source
    index: int
    edits: tuple[Edit, ...]
    declaration: Declaration | None = None
    """A launch has none."""
    obstacle: Obstacle | None = None
    has_kernel: bool = False
    """For a launch: whether a kernel has been found for it."""
    leader: "Member | None" = None

    def family(self) -> "Member":
        member = self
        while member.leader:
            member.leader = member.leader.leader or member.leader
            member = member.leader
        return member

    def join(self, other: "Member") -> None:
        if self.family() is not other.family():
            self.family().leader = other.family()

    def block(self, cause: str, source: Source | None = None) -> None:
        self.obstacle = self.obstacle or Obstacle(cause, source or self.source)


@dataclass
class Overloads:
    """The kernels of one name in one namespace of a translation unit."""

    old: Member | None = None
    new: Declaration | None = None
    is_defined: bool = False


Members = dict[tuple[Source, int], Member]


def old_launches(project: Project) -> Iterator[Finding]:
    members: Members = {}
    undefined: dict[tuple[str, str], list[Member]] = defaultdict(list)
    for files in project.units:
        if any(
            each.code.find("hipLaunchParm") or each.code.find("hipLaunchKernel") for each in files
        ):
            for name, by_namespace in _Unit(files, members).kernels.items():
                for namespace, overloads in by_namespace.items():
                    if overloads.old and not overloads.is_defined:
                        undefined[namespace, name].append(overloads.old)
    _join_across_units(members, undefined)
    _block_those_loaded_by_name(project, members)

    families: dict[Member, list[Member]] = defaultdict(list)
    for member in members.values():
        families[member.family()].append(member)
    for family in families.values():
        obstacle = _obstacle_of(family, project)
        yield from (_finding(each, obstacle) for each in family if each.source in project.given)
    for source in project.given:
        yield from _other_dummies(source)


class _Unit:
    """Links the launches of one translation unit to its kernels."""

    def __init__(self, files: list[Source], members: Members) -> None:
        self._files, self._members = files, members
        self.kernels: dict[str, dict[str, Overloads]] = defaultdict(dict)
        self._explained: set[tuple[Source, int]] = set()
        for source in files:
            for declaration in declarations(source.code):
                self._declare(source, declaration)
        self._old_names = {
            name
            for name, by_namespace in self.kernels.items()
            if any(overloads.old for overloads in by_namespace.values())
        }
        for source in files:
            for call, is_macro in classify_launches(source.code, self._old_names).items():
                if is_macro:
                    self._launch(source, call)
        for source in files:
            self._block_other_uses(source)

    def _declare(self, source: Source, declaration: Declaration) -> None:
        name, key = source.code.word(declaration.name), (source, declaration.name)
        overloads = self.kernels[name].setdefault(declaration.namespace, Overloads())
        self._explained.add(key)
        if declaration.is_old:
            member = self._members.setdefault(key, Member(*key, declaration.edits, declaration))
            if declaration.obstacle:
                member.block(declaration.obstacle)
            if any(declaration.dummy_name in free_in_macros(each.code) for each in self._files):
                member.block(f"a macro may use the parameter {declaration.dummy_name} of {name}")
            overloads.old = overloads.old or member
            overloads.is_defined |= declaration.is_definition
            member.join(overloads.old)
        else:
            overloads.new = declaration
        if overloads.old and overloads.new:
            overloads.old.block(f"{name} also has a form without hipLaunchParm", source)

    def _launch(self, source: Source, call: int) -> None:
        code = source.code
        arguments = code.arguments(call + 1)
        launch = Member(source, call, _launch_edits(code, call, arguments[0]))
        launch = self._members.setdefault((source, call), launch)
        if any("hipLaunchKernel" in each.code.macros for each in self._files):
            launch.block("the test defines a hipLaunchKernel of its own")

        # A macro may pass its own parameter on as the kernel: then its callers name the kernels.
        pending = [(source, arguments[0])]
        followed: set[tuple[str, int]] = set()
        while pending:
            caller, argument = pending.pop()
            name = kernel_named_by(caller.code, argument)
            line = caller.code.line_of[name] if name != NOWHERE else None
            position = line.parameters.get(caller.code.word(name)) if line else None
            if line is None or position is None:
                count = len(arguments) - _LAUNCH_SETTINGS
                self._connect(launch, caller, name, count)
            elif (line.macro, position) not in followed:
                followed.add((line.macro, position))
                self._explained.update(
                    (caller, each)
                    for each in caller.code.find_between(
                        caller.code.word(name), line.start, line.stop
                    )
                )
                pending += self._arguments_of(line.macro, position)

    def _arguments_of(self, macro: str, position: int) -> Iterator[tuple[Source, range]]:
        for source in self._files:
            for call in source.code.calls(macro):
                for argument in source.code.arguments(call + 1)[position : position + 1]:
                    yield source, argument

    def _connect(self, launch: Member, source: Source, name: int, count: int) -> None:
        if name == NOWHERE:
            launch.block("the kernel is not given by its name", source)
            return
        word = source.code.word(name)
        self._explained.add((source, name))
        candidates = self._meant_by(source.code, name)
        if not candidates and word in _OUR_KERNELS and self._includes_test_common():
            launch.has_kernel = True
        elif not candidates:
            launch.block(f"the kernel {word} is out of sight", source)
        for overloads in candidates:
            launch.has_kernel = True
            if overloads.old:
                launch.join(overloads.old)
            elif overloads.new and overloads.new.parameter_count != count:
                launch.block(f"{word} takes no hipLaunchParm, and other arguments", source)

    def _includes_test_common(self) -> bool:
        names = (include.name for source in self._files for include in source.includes)
        return any(name.endswith(("test_common.h", "hip_test_kernels.hh")) for name in names)

    def _meant_by(self, code: Code, name: int) -> list[Overloads]:
        by_namespace = self.kernels.get(code.word(name), {})
        qualifier = code.qualifier(name)
        for namespace in [qualifier] if qualifier else [code.namespace_of(name), ""]:
            if namespace in by_namespace:
                return [by_namespace[namespace]]
        # An alias or a `using` may lead to any of them.
        return [] if qualifier in ("std", "HipTest") else list(by_namespace.values())

    def _block_other_uses(self, source: Source) -> None:
        code = source.code
        for name in sorted(filter(code.find, self._old_names)):
            for index in code.find(name):
                if (source, index) not in self._explained and not _is_harmless(code, index):
                    for overloads in self._meant_by(code, index):
                        if overloads.old:
                            overloads.old.block(f"{name} is also used in another way", source)


def _is_harmless(code: Code, index: int) -> bool:
    """A member or a header of the same name, or a question about the kernel."""
    line = code.line_of[index]
    if code.before(index) in (".", "->") or (
        line and line.keyword in ("include", "pragma", "error")
    ):
        return True
    for _ in range(3):  # Through casts and HIP_KERNEL_NAME.
        index = code.parent[index]
        if code.word(index) != "(":
            break
        if code.word(index - 1).startswith(_QUERIES):
            return True
    return False


def _launch_edits(code: Code, call: int, kernel: range) -> tuple[Edit, ...]:
    rename = replace(code, call, "hipLaunchKernelGGL")
    if all(code.word(index) != "," for index in code.top_level(kernel)):
        return (rename,)
    start, end = code.tokens[kernel.start].start, code.tokens[kernel.stop - 1].end
    return rename, insert(start, "HIP_KERNEL_NAME("), insert(end, ")")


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
        is_private = all(main_of(each.source) and not its.has_c_name for each, its in kernels)
        if len(kernels) == len(family) and not is_private:
            first.block(f"no launch of {name} is in sight")
    return next((member.obstacle for member in family if member.obstacle), None)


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

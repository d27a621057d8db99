"""Links each old launch of a translation unit to the kernels that it may mean."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from hit.port.declarations import Declaration, declarations, free_in_macros
from hit.port.findings import Edit, insert, replace
from hit.port.project import Source
from hit.port.scopes import functions_declaring
from hit.scan import common
from hit.scan.code import NOWHERE, Code, PreprocessorLine
from hit.scan.launches import classify_launches, kernel_named_by

_Key = TypeVar("_Key")
_LAUNCH_SETTINGS = 5
_BEFORE_A_MERE_NAME = (".", "->", "#", "define", "undef", "ifdef", "ifndef")
_QUERIES = (
    "hipFuncGet",
    "hipFuncSet",
    "hipOccupancy",
    "hipKernelName",
    "cudaFunc",
    "cudaOccupancy",
)


class Obstacle(NamedTuple):
    """Why a kernel and its launches cannot be rewritten."""

    cause: str
    source: Source


@dataclass(eq=False)
class Member:
    """One declaration or launch of a kernel, with the edits that port it."""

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


class Unit:
    """Links the launches of one translation unit to its kernels."""

    def __init__(self, files: list[Source], members: Members) -> None:
        self._files, self._members = files, members
        self.kernels: dict[str, dict[str, Overloads]] = defaultdict(dict)
        self.out_of_sight: dict[str, Source] = {}
        """The kernels that are launched here, but not declared."""
        self._explained: set[tuple[Source, int]] = set()
        self._free_in_macros = set().union(*(free_in_macros(each.code) for each in files))
        self._has_own_macro = any("hipLaunchKernel" in each.code.macros for each in files)
        headers = {Path(include.name).name for each in files for include in each.includes}
        self._has_our_kernels = not headers.isdisjoint((common.HEADER, "hip_test_kernels.hh"))
        self._pasted_launch: Member | None = None
        self._alias_launches: dict[str, Member] = {}
        self._parameter_launches: dict[tuple[Source, PreprocessorLine, str], Member] = {}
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
        self._block_other_uses_of_macros()
        for source in files:
            self._block_other_uses(source)
        if self._pasted_launch:
            for name in self._old_names:
                self._join_all_named(name, self._pasted_launch)

    @cached_property
    def _aliases(self) -> dict[str, list[tuple[Source, range]]]:
        """The bodies of the macros without parameters."""
        bodies = defaultdict(list)
        for source in self._files:
            for line in source.code.lines:
                if line.macro and not line.parameters:
                    bodies[line.macro].append((source, range(line.start + 3, line.stop)))
        return bodies

    def _declare(self, source: Source, declaration: Declaration) -> None:
        name, key = source.code.word(declaration.name), (source, declaration.name)
        overloads = self.kernels[name].setdefault(declaration.namespace, Overloads())
        self._explained.add(key)
        if declaration.is_old:
            member = self._members.setdefault(key, Member(*key, declaration.edits, declaration))
            if declaration.obstacle:
                member.block(declaration.obstacle)
            if declaration.dummy_name in self._free_in_macros:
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
        if self._has_own_macro:
            launch.block("the test defines a hipLaunchKernel of its own")

        if _is_chosen_by_preprocessor(code, call, arguments):
            launch.block("an #if chooses the kernel")
        else:
            self._follow(launch, arguments[0], count=len(arguments) - _LAUNCH_SETTINGS)

    def _follow(self, launch: Member, kernel: range, count: int) -> None:
        """Through macros that pass a parameter on as the kernel, or that stand for its name."""
        pending = [(launch.source, kernel)]
        for source, argument in pending:
            code = source.code
            name = kernel_named_by(code, argument)
            if name == NOWHERE:
                launch.block("the kernel is not given by its name", source)
                if code.find_between("##", argument.start, argument.stop):
                    self._pasted_launch = launch  # It may mean any kernel.
                continue
            self._explained.add((source, name))
            word, line = code.word(name), code.line_of[name]
            if line and word in line.parameters:
                if _is_first(launch, self._parameter_launches, (source, line, word)):
                    pending += self._arguments_of(line.macro, line.parameters[word])
            elif word in self._aliases and word not in self.kernels:
                if _is_first(launch, self._alias_launches, word):
                    pending += self._aliases[word]
            else:
                self._connect(launch, source, name, count)

    def _arguments_of(self, macro: str, position: int) -> Iterator[tuple[Source, range]]:
        for source in self._files:
            for call in source.code.calls(macro):
                for argument in source.code.arguments(call + 1)[position : position + 1]:
                    yield source, argument

    def _connect(self, launch: Member, source: Source, name: int, count: int) -> None:
        word = source.code.word(name)
        candidates = self._meant_by(source.code, name)
        if not candidates and word in common.KERNELS_OF_BOTH_FORMS and self._has_our_kernels:
            launch.has_kernel = True
        elif not candidates:
            launch.block(f"the kernel {word} is out of sight", source)
            self.out_of_sight[word] = source
        for overloads in candidates:
            launch.has_kernel = True
            if overloads.old:
                launch.join(overloads.old)
            elif overloads.new and overloads.new.parameter_count != count:
                launch.block(f"{word} takes no hipLaunchParm, and other arguments", source)
                self._join_all_named(word, launch)

    def _join_all_named(self, name: str, launch: Member) -> None:
        for overloads in self.kernels[name].values():
            if overloads.old:
                launch.join(overloads.old)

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
        for name in sorted(self._old_names & code.vocabulary()):
            hiding = functions_declaring(code, name) - {None}
            for index in code.find(name):
                line = code.line_of[index]
                is_hidden = code.function_at(index) in hiding or (line and name in line.parameters)
                if not is_hidden and not self._is_explained(source, index):
                    for overloads in self._meant_by(code, index):
                        if overloads.old:
                            overloads.old.block(f"{name} is also used in another way", source)

    def _block_other_uses_of_macros(self) -> None:
        """Of the parameters and the macros through which a launch reaches its kernel."""
        uses = [
            (launch, source, index)
            for (source, line, word), launch in self._parameter_launches.items()
            for index in source.code.find_between(
                word, source.code.partner[line.start + 3], line.stop
            )
        ]
        uses += [
            (self._alias_launches[alias], source, index)
            for source in self._files
            for alias in sorted(self._alias_launches.keys() & source.code.vocabulary())
            for index in source.code.find(alias)
        ]
        for launch, source, index in uses:
            if not self._is_explained(source, index):
                launch.block(f"{source.code.word(index)} is also used in another way", source)

    def _is_explained(self, source: Source, index: int) -> bool:
        return (source, index) in self._explained or _is_harmless(source.code, index)


def _is_first(launch: Member, firsts: dict[_Key, Member], key: _Key) -> bool:
    """A later launch that comes the same way shares the fate of the first."""
    if key not in firsts:
        firsts[key] = launch
        return True
    launch.has_kernel |= firsts[key] is not launch
    launch.join(firsts[key])
    return False


def _is_chosen_by_preprocessor(code: Code, call: int, arguments: list[range]) -> bool:
    stop = arguments[1].start if len(arguments) > 1 else code.partner[call + 1]
    marks = code.find_between("#", call, stop)
    return any(code.word(mark + 1) in ("else", "elif") for mark in marks)


def _is_harmless(code: Code, index: int) -> bool:
    """A member, a macro or a header of the same name, or a question about the kernel."""
    line = code.line_of[index]
    is_text = line is not None and line.keyword in ("include", "pragma", "error")
    if is_text or code.before(index) in _BEFORE_A_MERE_NAME:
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

"""Decides what a build gets beyond its own flags: from CMake, from hit.toml, and by default."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hit.generate.project import YEARS
from hit.plan.model import Build, Plan
from hit.plan.request import macro_name
from hit.platforms.toolchain import Toolchain
from hit.scan.discovery import is_source
from hit.scan.standards import obstacle_to_cxx17

_STANDARD = re.compile(r"(?:^|[\s=,])(?:--?std(?:[=\s]|$)|-ansi$)")
_CXX_STANDARD = re.compile(r"--?std=(?:c|gnu)\+\+")
_DRAFTS = {"23": "2b", "26": "2c"}  # Older compilers know only these names.


class SharedFlags(NamedTuple):
    """They come before the build's own."""

    flags: list[str]
    definitions: list[str]
    """Those of `flags` that a host compiler gets too."""
    standard: list[str]
    """Apart, since a C source must not get it."""
    host_standard: list[str]
    """For a host compiler, which gets only what the user asked for."""
    notes: list[str]


def shared_flags(
    build: Build,
    plan: Plan,
    toolchain: Toolchain,
    defaults: Sequence[str],
    own: Sequence[str],
    least: Sequence[str],
) -> SharedFlags:
    """`least` are the years of the standards that the build's CMake targets ask for."""
    suite = build.file.suite
    settings, taken = suite.settings, set(defined_by(own))
    definitions = [f"-D{each}" for each in settings.definitions if macro_name(each) not in taken]
    given = [*suite.flags, *settings.options, *definitions]
    flags = [word for word in (*defaults, *given) if not _CXX_STANDARD.match(word)]
    named = [word for word in (*defaults, *given) if _CXX_STANDARD.match(word)][-1:]
    if any(map(_STANDARD.search, own)):
        return SharedFlags(flags, definitions, named, [], [])
    if settings.std:
        chosen = [f"-std={settings.std}"]
        return SharedFlags(flags, definitions, chosen, chosen, [])
    # hipcc puts this variable's flags before ours, which would then override them.
    others = [*given, os.environ.get("HIPCC_COMPILE_FLAGS_APPEND", "")]
    if any(map(_STANDARD.search, others)) or not _has_cxx(build):
        return SharedFlags(flags, definitions, named, _of_cmake(suite.cxx_standard, least), [])
    # A framework's default is the least that it needs, and HIP's headers need C++11.
    floor = ["11", *least, *(word[-2:] for word in named)]
    if standard := _of_cmake(suite.hip_standard, floor if suite.hip_standard else least):
        standard = toolchain.adapt(standard, ()).words
        return SharedFlags(flags, definitions, standard, _of_cmake(suite.cxx_standard, least), [])
    if named or not toolchain.default_standard:
        return SharedFlags(flags, definitions, named, [], [])
    texts = map(plan.sources.text, plan.sources_of(build))
    obstacle = obstacle_to_cxx17(texts, warnings_are_errors="-Werror" in (*flags, *own))
    if obstacle and not {"14", "17"} & {*least}:
        note = f"built with hipcc's own standard and not as C++17, since {obstacle}"
        return SharedFlags(flags, definitions, [], [], [note])
    return SharedFlags(flags, definitions, list(toolchain.default_standard), [], [])


def _of_cmake(standard: str, least: Sequence[str]) -> list[str]:
    """Raises it to what is asked for. If the project names none, our default of C++17 may do."""
    dialect, _, year = (standard or "gnu++17").partition("++")
    highest = max(filter(YEARS.__contains__, [year, *least]), key=YEARS.index)
    return (
        [f"-std={dialect}++{_DRAFTS.get(highest, highest)}"] if standard or highest != year else []
    )


def _has_cxx(build: Build) -> bool:
    """A command that names no source, as when it hands %hc to make, may compile anything."""
    calls_hipcc = any("%hc" in word.text for word in build.directive.words)
    sources = (path for path in build.inputs if is_source(path))
    return build.directive.kind == "BUILD" or (
        calls_hipcc and any(s.suffix != ".c" for s in sources)
    )


def compiles_c(words: Sequence[str]) -> bool:
    """Whether a command has a source that is compiled as C."""
    languages = [b if a == "-x" else b[2:] for a, b in pairwise(["", *words]) if "-x" in (a, b[:2])]
    if languages := [each for each in languages if each]:
        return "c" in languages
    return any(word.rstrip(";").endswith(".c") for word in words)


def defined_by(words: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *words]):
        if before == "-D" or word.startswith("-D"):
            yield macro_name(word.removeprefix("-D"))

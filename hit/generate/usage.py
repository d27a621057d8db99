"""What a build gets from the CMake targets that it uses, as CMake has worked it out.

Each set of targets has a *consumer*, which cmake/HITProject.cmake makes. CMake describes it only
after the configure, so the first plan goes without, and `check` or the next build plans again.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from hit.errors import HitError
from hit.files import write_if_changed
from hit.generate.build_tool import BuildTool
from hit.generate.project import DRAFT_NAMES, FROM_CMAKE, fields_in, standard_flag
from hit.plan.cmake_targets import NO_TARGETS_HERE, CMakeTarget
from hit.plan.model import Build, Plan
from hit.plan.request import macro_name
from hit.platforms.cache import digest
from hit.processes import output_of

GENERATION = f"{FROM_CMAKE}/generation"
"""Each configure that makes consumers writes a random word there, and then their names."""
_LINK_LINES = f"{FROM_CMAKE}/links.json"
_MARK = re.compile(r"--hit-consumer=(hit\.uses\.\w+)")
# hit chooses the language and the architectures, and hipcc its own runtime.
_OF_HIPCC = re.compile(
    r"-x ?hip|--hip-link|--(?:offload-arch|cuda-gpu-arch|rtlib)=.*|--?unwindlib=.*"
    r"|-Wl,--dependency-file=.*"
)
_YEARS = ("98", "11", "14", "17", "20", "23", "26")


class Consumer:
    """A set of targets, with all that they bring."""

    def __init__(self, root: Path, scope: str, targets: Sequence[CMakeTarget]) -> None:
        self._root, self._targets = root, targets
        self._scope = [scope] * any(each.kind == "local" for each in targets)
        self.name = f"hit.uses.{digest([self._scope, [each[:2] for each in targets]])[:10]}"
        self.title = ", ".join(each.title for each in targets)
        self.exists = all(each.kind != "absent" for each in targets)
        self.link_line: list[str] | None = None

    def definition(self) -> str:
        words = [f"{each.kind} {each.name}" for each in self._targets]
        words += [f"library {scope}" for scope in self._scope]
        return f"_hit_consumer({self.name} {' '.join(words)})\n"

    def gate(self) -> str:
        """A command that fails unless the targets were built, and so fails what uses them."""
        if not self.exists or self.link_line is None:
            why = "CMake has not described it yet; build again" if self.exists else NO_TARGETS_HERE
            return f"echo {shlex.quote(why)}; exit 1"
        return f"if test -e {failure_file(self.name)}; then cat {failure_file(self.name)}; false; fi"

    @property
    def libraries(self) -> list[str]:
        return [word for word in self.link_line or [] if not _OF_HIPCC.fullmatch(word)]

    def compile_flags(self, language: str) -> list[str]:
        """hipcc compiles C++ as HIP, so `HIP` also has the paths and macros that are for C++."""
        fallback = self._described["CXX"]
        own = self._described[language] or fallback
        both = [own, fallback] if language == "HIP" else [own]
        system = {e for each in both for e in each.get("INTERFACE_SYSTEM_INCLUDE_DIRECTORIES", [])}
        flags = []
        for folder in dict.fromkeys(e for each in both for e in each.get("INCLUDE_DIRECTORIES", [])):
            # Naming it would put it before the C++ library, whose #include_next then fails.
            if folder != "/usr/include":
                flags += ["-isystem", folder] if folder in system else [f"-I{folder}"]
        defined = (e for each in reversed(both) for e in each.get("COMPILE_DEFINITIONS", []))
        flags += [f"-D{each}" for each in {macro_name(each): each for each in defined}.values()]
        for option in dict.fromkeys(own.get("COMPILE_OPTIONS", [])):
            text = option.removeprefix("SHELL:")
            if not _OF_HIPCC.fullmatch(text):
                flags += [text] if text == option else shlex.split(text)
        return flags

    def standard_above(self, flags: list[str]) -> list[str]:
        """`flags` name a standard or none. Raises it to what the targets' features ask for."""
        features = [e for each in self._described.values() for e in each.get("COMPILE_FEATURES", [])]
        asked = (year for year in _YEARS if {f"cxx_std_{year}", f"hip_std_{year}"} & {*features})
        given = re.search(r"(c|gnu)\+\+(\w+)$", "".join(flags[-1:]))
        if not (least := [*asked][-1:]):
            return flags
        years = {"03": "98", **{draft: year for year, draft in DRAFT_NAMES.items()}}
        have = years.get(given[2], given[2]) if given else "11"
        if have in _YEARS and _YEARS.index(have) < _YEARS.index(least[0]):
            return [standard_flag(least[0], given[1] if given else "c")]
        return flags

    @cached_property
    def _described(self) -> dict[str, dict[str, list[str]]]:
        folder = self._root / FROM_CMAKE
        files = {each: folder / f"{self.name}.{each}.txt" for each in ("C", "CXX", "HIP")}
        return {
            language: fields_in(os.fsdecode(file.read_bytes())) if file.is_file() else {}
            for language, file in files.items()
        }


def consumers_of(plan: Plan) -> dict[Build, Consumer]:
    root, by_name, found = plan.request.build_root, dict[str, Consumer](), {}
    builds = dict.fromkeys([*plan.builds, *(test.build for test in plan.tests)])
    for build in builds:
        if build and build.cmake_targets:
            consumer = Consumer(root, build.file.suite.scope, build.cmake_targets)
            found[build] = by_name.setdefault(consumer.name, consumer)
    if found and (root / _LINK_LINES).is_file():
        lines = json.loads((root / _LINK_LINES).read_bytes())
        for name, consumer in by_name.items():
            consumer.link_line = lines.get(name)
    return found


def failure_file(consumer: str) -> str:
    """It holds the build tool's output from a failure until the consumer's next success."""
    return f"{FROM_CMAKE}/{consumer}.failed"


def collect_link_lines(root: Path) -> None:
    """No generator expression gives a link line, and CMake 3.25's file API needs a second run."""
    generation, seen = root / GENERATION, root / f"{GENERATION}.seen"
    if not generation.is_file() or (seen.is_file() and seen.read_text() == generation.read_text()):
        return
    lines: dict[str, list[str]] = {}
    for command in _commands(BuildTool(root)):
        if mark := _MARK.search(command):
            rest = shlex.split(command[mark.end() :].partition("\n")[0])
            words = [word.replace("\\$", "$") for word in takewhile("&&".__ne__, rest)]
            del words[words.index("-o") : words.index("-o") + 2]
            lines.setdefault(mark[1], words)
    write_if_changed(root / _LINK_LINES, json.dumps(lines, sort_keys=True))
    write_if_changed(seen, generation.read_text())


def _commands(tool: BuildTool) -> Iterator[str]:
    names = (tool.root / GENERATION).read_text().split()[1:]
    if not tool.is_ninja:
        files = (tool.root / f"CMakeFiles/{name}.dir/link.txt" for name in names)
        yield from (os.fsdecode(file.read_bytes()) for file in files)
        return
    has_worked, output = output_of([*tool.command, "-t", "commands", *names], timeout=600)
    if not has_worked:
        raise HitError(f"could not ask Ninja how the project's targets are linked:\n{output}")
    yield from output.splitlines()

"""Finds the programs that no directive reaches, and writes a block for each."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from hit.files import absolute
from hit.plan.placeholders import expand
from hit.port.findings import Edit, Finding
from hit.port.preamble import before_the_code
from hit.port.programs import can_print_passed, first_case, main_of, uses_googletest
from hit.port.project import Project, Source
from hit.scan import language
from hit.scan.catch2 import has_own_main
from hit.scan.code import NOWHERE
from hit.scan.common import SOURCE_OF_HEADER
from hit.scan.discovery import SOURCE_SUFFIXES, is_source
from hit.scan.googletest import runs_cases
from hit.selfbuilt.projects import own_headers_for

_CUDA_HEADERS = ("cuda.h", "cuda_runtime.h", "cuda_runtime_api.h")
_HIP_HEADER = re.compile(r"hip[/_]")
_SHELL_PUNCTUATION = re.compile(r"[;&|<>()=,@]+")
_PLAIN_WORD = re.compile(r"[^\s\"'\\]+")


class Blocks:
    """Which directives build each file of a project, and what a new block would say."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.builders: dict[Source, set[Source]] = defaultdict(set)
        """For each file, those whose directives name it."""
        self._targets: set[Path] = set()
        for source in project.sources:
            self._read_directives(source)

    def missing(self) -> Iterator[Finding]:
        for source in self._project.given:
            if not is_source(source.path) or self.builders[source] or source.parsed.errors:
                continue
            main = main_of(source)
            start = main.name if main else self._first_case(source)
            if start is None or source in self._project.included or self._is_bare_main(source):
                continue
            if own_headers_for(source.path.parent):
                continue  # A tree like hip-tests is built by its own CMake.
            offset = source.code.tokens[start].start
            message = "no directive builds this program, so it never runs"
            if has_block(source):
                yield Finding(source, offset, message, "add 'BUILD: %t %s' to its block")
                continue
            sources, target = self.sources_for(source), self.target_for(source)
            is_plain = not self._has_googletests(source) and (main or has_own_main([source.text]))
            test = f"TEST: {target}" if is_plain else f"TEST_CASES: {target}"
            if is_plain and not self.prints_passed(source):
                test += " EXPECT_EXIT 0"
            lines = [" ".join(["BUILD:", target, "%s", *sources, *self.sections_for(source)]), test]
            advice = f"add a block with '{lines[0]}' and '{lines[1]}'"
            yield Finding(source, offset, message, advice, (new_block(source, lines),))

    def kernels_in_c(self) -> Iterator[Finding]:
        """A program with no block gets one that says how to compile it."""
        for source in self._project.given:
            directives = source.parsed.directives if source.path.suffix == ".c" else []
            parts = (part for each in directives for part in (each.words, *each.sections.values()))
            is_told = any(word.text.startswith("-x") for part in parts for word in part)
            if (
                source.path.suffix == ".c"
                and not is_told
                and (has_block(source) or not main_of(source))
            ):
                for index in source.code.find("__global__")[:1]:
                    message = "hipcc now compiles a .c file as C, which has no kernels"
                    offset = source.code.tokens[index].start
                    yield Finding(source, offset, message, "rename the file to .cpp")

    def sources_for(self, program: Source) -> list[str]:
        """The words of a BUILD line, after the program's own file."""
        companions = self.companions(program)
        paths = [os.path.relpath(each.path, program.path.parent) for each in companions]
        for source in self._with_headers([program, *companions]):
            for name, *_ in source.includes:
                if Path(name).name in SOURCE_OF_HEADER and not self._project.header(source, name):
                    paths.append(SOURCE_OF_HEADER[Path(name).name])
        return [_as_word(path) for path in dict.fromkeys(paths)]

    def sections_for(self, program: Source) -> list[str]:
        """What hipcc must be told, and where it can't build the program at all."""
        sources = [program, *self.companions(program)]
        files = self._with_headers(sources)
        folders = dict.fromkeys(f for each in files for f in self._project.include_folders(each))
        flags = [f"-I%S/{os.path.relpath(each, program.path.parent)}" for each in folders]
        sections = ["HIPCC_OPTIONS", *map(_as_word, flags)] if flags else []
        in_c = self._with_headers([each for each in sources if each.path.suffix == ".c"])
        if any(map(_needs_cuda, sources)):
            sections.append("EXCLUDE_HIP_PLATFORM amd")
        elif any(each.code.find("__global__") for each in in_c):
            sections.append("CLANG_OPTIONS -x hip NVCC_OPTIONS -x cu")
        elif any(_HIP_HEADER.match(name) for each in in_c for name, *_ in each.includes):
            sections.append("CLANG_OPTIONS -D__HIP_PLATFORM_AMD__")  # hipcc does so only for C++.
        if any(each.code.calls("hiprtcCreateProgram") for each in files):
            sections.append("LINK_OPTIONS -lhiprtc")
        return sections

    def target_for(self, program: Source) -> str:
        """`%t`, unless another file or a folder has that name."""
        path, ending = program.path.with_suffix(""), ""
        while Path(f"{path}{ending}") in self._targets or os.path.isdir(f"{path}{ending}"):
            ending += "_" + program.path.suffix[1:]
        self._targets.add(Path(f"{path}{ending}"))
        return f"%t{ending}"

    def prints_passed(self, program: Source) -> bool:
        return can_print_passed(self._with_headers([program, *self.companions(program)]))

    def companions(self, program: Source) -> list[Source]:
        """The sources that go with its headers, or that alone define what it only declares."""
        found = [program]
        if not main_of(program) and self._has_googletests(program):
            found += self._bare_mains.get(program.path.parent, [])
        seen = set(self._project.unit(program))
        for source in found:
            unit = self._project.unit(source)
            defined = {name for each in unit for name in _defined_in(each)}
            declared = sorted({name for each in unit for name in _declared_in(each)} - defined)
            candidates = [each for header in unit[1:] for each in self._named_like(header)]
            defined.update(name for each in [*found, *candidates] for name in _defined_in(each))
            for name in declared:
                definers = self._definers.get((program.path.parent, name), [])
                if name not in defined and len(definers) == 1:
                    candidates += definers
            for candidate in candidates:
                if candidate not in seen:
                    seen.add(candidate)
                    found.append(candidate)
        return found[1:]

    def _with_headers(self, sources: list[Source]) -> list[Source]:
        return list(
            dict.fromkeys(each for source in sources for each in self._project.unit(source))
        )

    def _first_case(self, source: Source) -> int | None:
        return first_case(source, self._project.unit(source))

    def _has_googletests(self, source: Source) -> bool:
        unit = self._project.unit(source)
        return uses_googletest(unit) and runs_cases(each.text for each in unit)

    def _is_bare_main(self, source: Source) -> bool:
        """Whether it only runs the GoogleTest cases of the files beside it."""
        return source in self._bare_mains.get(source.path.parent, ())

    @cached_property
    def _bare_mains(self) -> dict[Path, list[Source]]:
        mains, folders_with_cases = defaultdict(list), set()
        for source in self._project.sources:
            if is_source(source.path) and "TEST" in source.text and self._has_googletests(source):
                if not main_of(source):
                    folders_with_cases.add(source.path.parent)
                elif self._first_case(source) is None:
                    mains[source.path.parent].append(source)
        return {
            f: found for f, found in mains.items() if f in folders_with_cases and len(found) == 1
        }

    def _is_library(self, source: Source) -> bool:
        is_program = main_of(source) is not None or self._first_case(source) is not None
        return is_source(source.path) and not is_program and source not in self._project.included

    def _named_like(self, header: Source) -> list[Source]:
        beside = (self._project.at(header.path.with_suffix(each)) for each in SOURCE_SUFFIXES)
        return [source for source in beside if source and self._is_library(source)][-1:]

    @cached_property
    def _definers(self) -> dict[tuple[Path, str], list[Source]]:
        definers = defaultdict(list)
        for source in filter(self._is_library, self._project.sources):
            for name in _defined_in(source):
                definers[source.path.parent, name].append(source)
        return definers

    def _read_directives(self, source: Source) -> None:
        folder = source.path.parent
        values = {"s": source.path.name, "t": source.path.stem, "S": str(folder)}
        for directive in source.parsed.directives:
            target, *rest = (expand(word.text, values) for word in directive.words)
            if directive.kind in language.BUILDS:
                self._targets.add(folder / target.removeprefix("%T/"))
                pieces = {each for word in rest for each in (word, *_SHELL_PUNCTUATION.split(word))}
                for piece in filter(is_source, pieces):
                    pattern = os.path.join(glob.escape(str(folder)), piece)
                    for path in (str(folder / piece), *glob.glob(pattern)):
                        if named := self._project.at(absolute(path)):
                            self.builders[named].add(source)


def has_block(source: Source) -> bool:
    """Even an empty or a switched-off one."""
    parsed = source.parsed
    is_marked = "HIT_START" in source.text and "HIT_END" in source.text
    return bool(parsed.directives or parsed.diagnostics) or is_marked


def new_block(source: Source, directives: list[str]) -> Edit:
    lines = ["/* HIT_START", *(f" * {each}" for each in directives), " * HIT_END", " */", ""]
    return before_the_code(source, lines)


def _needs_cuda(source: Source) -> bool:
    """Whether it includes CUDA's own headers, under no condition."""
    code, depth = source.code, 0
    for line in code.lines:
        depth += line.keyword.startswith("if") - (line.keyword == "endif")
        if line.keyword == "include" and not depth:
            header = "".join(code.words(range(line.start + 2, line.stop)))
            if header.strip('<">') in _CUDA_HEADERS:
                return True
    return False


def _as_word(path: str) -> str:
    return path if _PLAIN_WORD.fullmatch(path) else '"' + path.replace('"', '\\"') + '"'


@cache
def _defined_in(source: Source) -> set[str]:
    return {source.code.word(function.name) for function in source.code.functions}


@cache
def _declared_in(source: Source) -> set[str]:
    """The functions that have a prototype."""
    code = source.code
    return {
        code.word(code.name_before(code.partner[index - 1]))
        for index in code.find(";")
        if code.word(index - 1) == ")"
        and code.partner[index - 1] != NOWHERE
        and not code.line_of[index]
        and not code.function_at(index)
    }
